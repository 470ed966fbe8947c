#include "world/policy.h"

#include "stream/field.h"
#include "world/rounding.h"
#include "world/table/schema.h"

enum { MOST_STEPS = 10000000 };

typedef struct {
    uint32_t layer, state;
    uint32_t pair; // NONE for an action that a log never saw there
    double weight;
} Choice;

typedef struct {
    const Model *model;
    Schema schema;
    Choice *choices;
    size_t count, capacity;
    Map first_action; // without probabilities: for each layer and state, a hash of its action
    uint32_t first_step, last_step;
    bool shares_state, shares_pair;
    int finest_digit;
    Buffer state_label, action_label;
} Choices;

static _Noreturn void fail_no_action(const Model *model, const Row *row, uint32_t state,
                                     Text action) {
    Nearest nearest = {.typed = action};
    for (uint32_t pair = model->first_pair[state];
         model->actions.count && pair < model->first_pair[state + 1]; pair++)
        nearest_offer(&nearest, model_action_label(model, pair));
    fail_at(row->place, "state '%.*s' of %s has no action '%.*s'%s",
            SHOWN(labels_text(&model->states, state)), model->name, SHOWN(action),
            nearest_hint(&nearest));
}

static uint32_t read_step(Choices *choices, const Row *row) {
    size_t column = choices->schema.column[ROLE_STEP];
    if (column == NO_COLUMN)
        return 0;
    double step = field_number(row, column);
    if (step < 0 || step >= MOST_STEPS || step != floor(step))
        fail_field(row, column, "a whole number of steps taken, from 0 and below ten million");
    choices->first_step = MIN(choices->first_step, (uint32_t)step);
    choices->last_step = MAX(choices->last_step, (uint32_t)step);
    return (uint32_t)step;
}

// Returns false for a row that only repeats another.
static bool read_weight(Choices *choices, const Row *row, Text action, Choice *choice) {
    if (schema_has(&choices->schema, ROLE_PROBABILITY)) {
        int last_digit = 0;
        choice->weight =
            field_probability(row, choices->schema.column[ROLE_PROBABILITY], &last_digit);
        choices->finest_digit = finer_digit(choices->finest_digit, last_digit);
        return true;
    }
    uint32_t identity =
        choice->pair != NONE ? choice->pair : ((uint32_t)hash_text(action) | 1U << 31) & ~1U;
    size_t known = choices->first_action.count;
    if (map_intern(&choices->first_action, (uint64_t)choice->layer << 32 | choice->state,
                   identity) != identity)
        fail_at(row->place,
                "state '%.*s' has a second action, '%.*s', but there is no probability column",
                SHOWN(labels_text(&choices->model->states, choice->state)), SHOWN(action));
    choice->weight = 1;
    return choices->first_action.count > known;
}

static void read_choice(void *context, const Row *row) {
    Choices *choices = context;
    const Model *model = choices->model;
    Text label = schema_label(&choices->schema, row, ROLE_STATE, &choices->state_label);
    Text action = schema_label(&choices->schema, row, ROLE_ACTION, &choices->action_label);
    Choice choice = {.layer = read_step(choices, row), .state = labels_find(&model->states, label)};
    if (choice.state == NONE && !model_is_log(model)) {
        Nearest nearest = labels_nearest(&model->states, label);
        fail_at(row->place, "%s has no state '%.*s'%s", model->name, SHOWN(label),
                nearest_hint(&nearest));
    }
    if (choice.state == NONE)
        return;
    uint32_t id = model->actions.count || action.length ? labels_find(&model->actions, action) : 0;
    choices->shares_state = true;
    if (model_action_count(model, choice.state) == 0 && (id != NONE || !action.length))
        return; // nothing is ever chosen there
    choice.pair = model_find_pair(model, choice.state, id);
    if (!read_weight(choices, row, action, &choice) ||
        (choice.pair == NONE && id != NONE && choice.weight == 0))
        return;
    if (choice.pair == NONE && (!model_is_log(model) || !action.length))
        fail_no_action(model, row, choice.state, action);
    choices->shares_pair |= id != NONE;
    RESERVE(choices->choices, choices->capacity, choices->count + 1);
    choices->choices[choices->count++] = choice;
}

// Scales one state's weights to sum to 1, or else falls back on the table's.
static void settle_state(const Choices *choices, Policy *policy, size_t layer, uint32_t state,
                         uint32_t rows, double *total) {
    const Model *model = choices->model;
    size_t entry = layer * model->state_count + state;
    double *weight = policy->weight + layer * model->pair_count, seen = 0;
    uint32_t first = model->first_pair[state], end = model->first_pair[state + 1];
    for (uint32_t pair = first; pair < end; pair++)
        seen += weight[pair];
    double sum = seen + policy->unseen[entry];
    if (rows && *total == 0)
        *total = likely_total(sum);
    if (rows && !sums_to(*total, sum, rows, choices->finest_digit))
        fail("%s: the probabilities of state '%.*s' sum to %.10g, expected %g",
             reader_file(choices->schema.reader), SHOWN(labels_text(&model->states, state)), sum,
             *total);
    policy->unseen[entry] = rows ? policy->unseen[entry] / sum : 0;
    policy->uncovered[entry] = seen == 0 && first < end;
    if (seen == 0)
        weigh_as_table(model, state, weight);
    for (uint32_t pair = first; seen > 0 && pair < end; pair++)
        weight[pair] /= seen;
}

static Policy *assemble_policy(const Choices *choices) {
    const Model *model = choices->model;
    size_t layers = schema_has(&choices->schema, ROLE_STEP) ? (size_t)choices->last_step + 2 : 1;
    Policy *policy = policy_new(model, layers);
    uint32_t *rows = NEW(uint32_t, layers * model->state_count);
    for (size_t i = 0; i < choices->count; i++) {
        Choice choice = choices->choices[i];
        size_t entry = (size_t)choice.layer * model->state_count + choice.state;
        rows[entry]++;
        if (choice.pair == NONE)
            policy->unseen[entry] += choice.weight;
        else
            policy->weight[(size_t)choice.layer * model->pair_count + choice.pair] += choice.weight;
    }
    double total = 0;
    for (size_t layer = 0; layer < layers; layer++)
        for (uint32_t state = 0; state < model->state_count; state++)
            settle_state(choices, policy, layer, state, rows[layer * model->state_count + state],
                         &total);
    free(rows);
    return policy;
}

Policy *policy_read_from(Source *source, const Model *model) {
    Reader *reader = reader_open(source, NULL, 0, "state");
    const char *name = reader_file(reader);
    Choices choices = {.model = model, .schema = schema_find(reader, NULL), .first_step = NONE};
    if (!schema_has(&choices.schema, ROLE_ACTION))
        column_require(reader, text_of("action"));
    reader_each(reader, read_choice, &choices);
    if (!choices.shares_state)
        fail("%s: the policy has no state of %s", name, model->name);
    if (!choices.shares_pair && choices.count)
        fail("%s: the policy has no action of %s", name, model->name);
    if (choices.first_step != NONE && choices.first_step > 0)
        fail("%s: its first step is %u, expected 0: a policy's step counts the steps already taken",
             name, choices.first_step);
    Policy *policy = assemble_policy(&choices);
    schema_free(&choices.schema);
    reader_close(reader);
    map_free(&choices.first_action);
    free(choices.choices);
    free(choices.state_label.bytes);
    free(choices.action_label.bytes);
    return policy;
}

Policy *policy_read(const char *path, const Model *model) {
    return policy_read_from(source_open(path), model);
}
