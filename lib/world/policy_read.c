#include "world/policy.h"

#include "stream/field.h"
#include "world/rounding.h"
#include "world/start.h"
#include "world/table/schema.h"

enum { MOST_STEPS = 10000000 };

// One row of the file.
typedef struct {
    uint32_t layer, state; // `state` is NONE for one that a log never saw
    uint32_t pair;         // NONE for an action that a log never saw there
    uint32_t identity;     // tells actions apart, seen or not; 0 in a row that chooses nothing
    double weight;
    int last_digit;
    bool knows_action;
} Choice;

typedef struct {
    const Model *model;
    Schema schema;
    bool weighted, timed;
    Policy *policy;  // whose layers grow as later steps appear
    size_t capacity; // in layers

    // [layer * state_count + state]: how many rows it has, or if they are not weighted, the
    // identity of its action.
    uint32_t *given;

    uint32_t first_step;
    bool shares_state, shares_action, chooses;
    int finest_digit;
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

static uint32_t read_step(const Choices *choices, const Row *row) {
    size_t column = choices->schema.column[ROLE_STEP];
    double step = field_number(row, column);
    if (step < 0 || step >= MOST_STEPS || step != (uint32_t)step)
        fail_field(row, column, "a whole number of steps taken, from 0 and below ten million");
    return (uint32_t)step;
}

static void read_action(const Choices *choices, const Row *row, Text action, Choice *choice) {
    const Model *model = choices->model;
    uint32_t id = model->actions.count || action.length ? labels_find(&model->actions, action) : 0;
    if (model_action_count(model, choice->state) == 0 && (id != NONE || !action.length))
        return; // nothing is ever chosen there
    choice->pair = model_find_pair(model, choice->state, id);
    if (choices->weighted)
        choice->weight =
            field_probability(row, choices->schema.column[ROLE_PROBABILITY], &choice->last_digit);
    if (choice->pair == NONE && id != NONE && choice->weight == 0)
        return;
    if (choice->pair == NONE && (!model_is_log(model) || !action.length))
        fail_no_action(model, row, choice->state, action);
    choice->knows_action = id != NONE;
    choice->identity = id != NONE ? id + 1 : (uint32_t)hash_text(action) | 1U << 31;
}

static void decode_choice(void *context, const Row *row, void *record) {
    const Choices *choices = context;
    const Schema *schema = &choices->schema;
    Buffer joined = {0};
    Text label = schema_label(schema, row, ROLE_STATE, &joined);
    Choice *choice = record;
    *choice = (Choice){choices->timed ? read_step(choices, row) : 0,
                       labels_find(&choices->model->states, label), .weight = 1};
    if (choice->state != NONE)
        read_action(choices, row, schema_label(schema, row, ROLE_ACTION, &joined), choice);
    else if (!model_is_log(choices->model))
        fail_no_state_at(row->place, choices->model, label);
    free(joined.bytes);
}

static void add_layers(Choices *choices, size_t layers) {
    Policy *policy = choices->policy;
    size_t states = choices->model->state_count, pairs = choices->model->pair_count;
    size_t had = policy->layers;
    if (layers > choices->capacity) {
        choices->capacity = MAX(layers, had + had / 2);
        RESIZE(policy->weight, choices->capacity * pairs);
        RESIZE(policy->unseen, choices->capacity * states);
        RESIZE(policy->uncovered, choices->capacity * states);
        RESIZE(choices->given, choices->capacity * states);
    }
    memset(policy->weight + had * pairs, 0, (layers - had) * pairs * sizeof(double));
    memset(policy->unseen + had * states, 0, (layers - had) * states * sizeof(double));
    memset(choices->given + had * states, 0, (layers - had) * states * sizeof(uint32_t));
    policy->layers = layers;
}

static void take_choice(Choices *choices, const Choice *choice, Place place) {
    const Model *model = choices->model;
    size_t layer = choice->layer, entry = layer * model->state_count + choice->state;
    if (layer + choices->timed >= choices->policy->layers)
        add_layers(choices, layer + choices->timed + 1);
    choices->first_step = MIN(choices->first_step, choice->layer);
    choices->finest_digit = finer_digit(choices->finest_digit, choice->last_digit);
    choices->shares_state |= choice->state != NONE;
    if (!choice->identity || (!choices->weighted && choices->given[entry] == choice->identity))
        return;
    if (!choices->weighted && choices->given[entry])
        fail_at(place, "state '%.*s' has a second action, but there is no probability column",
                SHOWN(labels_text(&model->states, choice->state)));
    choices->given[entry] += choices->weighted ? 1 : choice->identity;
    choices->chooses = true;
    choices->shares_action |= choice->knows_action;
    if (choice->pair == NONE)
        choices->policy->unseen[entry] += choice->weight;
    else
        choices->policy->weight[layer * model->pair_count + choice->pair] += choice->weight;
}

static void take_choices(void *context, const Batch *batch) {
    const Choice *records = batch->records;
    for (size_t i = 0; i < batch->row_count; i++)
        take_choice(context, &records[batch->order[i]], batch_place(batch, i));
}

// Scales one state's weights to sum to 1, or else falls back on the table's.
static void settle_state(const Choices *choices, size_t layer, uint32_t state, double *total) {
    const Model *model = choices->model;
    Policy *policy = choices->policy;
    size_t entry = layer * model->state_count + state;
    uint32_t rows = choices->weighted ? choices->given[entry] : choices->given[entry] != 0;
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
    for (uint32_t pair = first; seen > 0 && seen != 1 && pair < end; pair++)
        weight[pair] /= seen;
}

static void refuse_strangers(const Choices *choices, const char *name) {
    if (!choices->shares_state)
        fail("%s: the policy has no state of %s", name, choices->model->name);
    if (!choices->shares_action && choices->chooses)
        fail("%s: the policy has no action of %s", name, choices->model->name);
    if (choices->first_step > 0)
        fail("%s: its first step is %u, expected 0: a policy's step counts the steps already taken",
             name, choices->first_step);
}

Policy *policy_read_from(Source *source, const Model *model) {
    Reader *reader = reader_open(source, NULL, 0, "state");
    Choices choices = {model, schema_find(reader, NULL), .policy = NEW(Policy, 1),
                       .first_step = NONE};
    if (!schema_has(&choices.schema, ROLE_ACTION))
        column_require(reader, text_of("action"));
    choices.weighted = schema_has(&choices.schema, ROLE_PROBABILITY);
    choices.timed = schema_has(&choices.schema, ROLE_STEP);
    reader_scan(reader, &(Scan){.context = &choices,
                                .record_size = sizeof(Choice),
                                .decode = decode_choice,
                                .take = take_choices});
    refuse_strangers(&choices, reader_file(reader));
    double total = 0;
    for (size_t layer = 0; layer < choices.policy->layers; layer++)
        for (uint32_t state = 0; state < model->state_count; state++)
            settle_state(&choices, layer, state, &total);
    schema_free(&choices.schema);
    reader_close(reader);
    free(choices.given);
    return choices.policy;
}

Policy *policy_read(const char *path, const Model *model) {
    return policy_read_from(source_open(path), model);
}
