#include "world/builder.h"

#include "base/error.h"
#include "world/rounding.h"

#include <float.h>

enum { SHORT_RUN = 24 };

// A model being filled from the builder's rows, one pair at a time.
typedef struct {
    Builder *builder;
    Model *model;
    uint32_t *first_row; // of each state, in `order`
    uint32_t *order;
    uint32_t *outcome_of_row;
    double total; // what a model's pairs sum to, once the first has shown it
    bool is_log;
} Assembly;

void builder_add_start(Builder *builder, uint32_t state, double weight) {
    RESERVE(builder->start, builder->start_capacity, (size_t)state + 1);
    while (builder->start_count <= state)
        builder->start[builder->start_count++] = 0;
    builder->start[state] += weight;
}

static void group_by_state(Assembly *assembly) {
    const Builder *builder = assembly->builder;
    uint32_t *first = assembly->first_row = NEW(uint32_t, (size_t)builder->states.count + 2);
    for (size_t row = 0; row < builder->row_count; row++)
        first[builder->rows[row].state + 2]++;
    for (size_t state = 0; state < builder->states.count; state++)
        first[state + 2] += first[state + 1];
    assembly->order = NEW(uint32_t, builder->row_count);
    for (uint32_t row = 0; row < builder->row_count; row++)
        assembly->order[first[builder->rows[row].state + 1]++] = row;
}

static inline int compare_outcomes(const Outcome *a, const Outcome *b) {
    uint64_t a_key = (uint64_t)a->action << 33 | (uint64_t)a->next << 1 | a->done;
    uint64_t b_key = (uint64_t)b->action << 33 | (uint64_t)b->next << 1 | b->done;
    if (a_key != b_key)
        return a_key < b_key ? -1 : 1;
    return (a->reward > b->reward) - (a->reward < b->reward);
}

static int compare_rows(const void *a, const void *b, void *rows) {
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    int order = compare_outcomes((Outcome *)rows + first, (Outcome *)rows + second);
    return order ? order : (first > second) - (first < second);
}

// Rows mostly come nearly in order, which insertion sorts quickest. It gives up on the others.
static void sort_rows(Outcome *rows, uint32_t *order, size_t count) {
    size_t moves = 0;
    for (size_t i = 1; i < count; i++) {
        uint32_t row = order[i];
        size_t at = i;
        for (; at > 0 && compare_outcomes(&rows[order[at - 1]], &rows[row]) > 0; at--)
            order[at] = order[at - 1];
        order[at] = row;
        if ((moves += i - at) > SHORT_RUN * i) {
            qsort_r(order, count, sizeof *order, compare_rows, rows);
            return;
        }
    }
}

static _Noreturn void fail_sum(const Assembly *assembly, const Outcome *row, double sum) {
    const Model *model = assembly->model;
    Text state = labels_text(&model->states, row->state);
    if (!model->actions.count)
        fail("%s: the probabilities of state '%.*s' sum to %.10g, expected %g", model->name,
             SHOWN(state), sum, assembly->total);
    Text action = labels_text(&model->actions, row->action);
    fail("%s: the probabilities of state '%.*s', action '%.*s' sum to %.10g, expected %g",
         model->name, SHOWN(state), SHOWN(action), sum, assembly->total);
}

// What to divide a pair's weights by. A sum that is off by float rounding alone leaves them be.
static double divisor(Assembly *assembly, const Outcome *row, double sum, size_t rows) {
    if (isinf(sum))
        fail("%s: its weights are too large to add up", assembly->model->name);
    if (assembly->is_log)
        return sum;
    if (assembly->total == 0)
        assembly->total = likely_total(sum);
    if (!sums_to(assembly->total, sum, rows, assembly->builder->finest_digit))
        fail_sum(assembly, row, sum);
    bool is_exact = fabs(sum - assembly->total) <= (double)rows * DBL_EPSILON * assembly->total;
    return is_exact ? assembly->total : sum;
}

// Takes the rows of one pair from the front of `order`, and returns how many there were.
static size_t add_pair(Assembly *assembly, const uint32_t *order, size_t count) {
    Model *model = assembly->model;
    const Outcome *rows = assembly->builder->rows, *head = &rows[order[0]], *last = NULL;
    uint32_t pair = model->pair_count++, first = model->outcome_count, end = first;
    double sum = 0;
    size_t taken = 0;
    for (; taken < count && rows[order[taken]].action == head->action; taken++) {
        const Outcome *row = &rows[order[taken]];
        if (row->weight == 0)
            continue;
        if (!last || compare_outcomes(last, row) != 0) {
            model->next[end] = row->next;
            model->reward[end] = row->reward;
            model->done[end++] = row->done;
        }
        model->probability[end - 1] += row->weight;
        if (assembly->outcome_of_row)
            assembly->outcome_of_row[order[taken]] = end - 1;
        sum += row->weight;
        last = row;
    }
    if (assembly->is_log) {
        model->log.pair_count[pair] = sum;
        memcpy(model->log.outcome_count + first, model->probability + first,
               (end - first) * sizeof(double));
    }
    double total = divisor(assembly, head, sum, taken);
    for (uint32_t outcome = first; total != 1 && outcome < end; outcome++)
        model->probability[outcome] = fmax(model->probability[outcome] / total, DBL_TRUE_MIN);
    model->pair_action[pair] = head->action;
    model->first_outcome[pair + 1] = model->outcome_count = end;
    return taken;
}

static void add_state(Assembly *assembly, uint32_t state) {
    Model *model = assembly->model;
    const uint32_t *first_row = assembly->first_row;
    Outcome *rows = assembly->builder->rows;
    uint32_t *order = assembly->order + first_row[state];
    size_t count = first_row[state + 1] - first_row[state];
    for (size_t i = 0; i < count; i++) {
        Outcome *row = &rows[order[i]];
        row->done |= first_row[row->next] == first_row[row->next + 1] && !model->unknown[row->next];
    }
    sort_rows(rows, order, count);
    for (size_t taken = 0; taken < count;)
        taken += add_pair(assembly, order + taken, count - taken);
    model->first_pair[state + 1] = model->pair_count;
}

static void set_start(Assembly *assembly) {
    Builder *builder = assembly->builder;
    Model *model = assembly->model;
    double sum = 0;
    for (size_t state = 0; state < builder->start_count; state++)
        sum += builder->start[state];
    if (isinf(sum))
        fail("%s: its start weights are too large to add up", model->name);
    if (sum == 0)
        return;
    builder_add_start(builder, model->state_count - 1, 0);
    model->start = NEW(double, model->state_count);
    for (size_t state = 0; state < model->state_count; state++)
        model->start[state] = builder->start[state] / sum;
    if (assembly->is_log) {
        model->log.start_count = COPY(builder->start, model->state_count);
        model->log.episodes = sum;
    }
}

// Arrays are sized for every row to be a pair and an outcome; pages never touched cost nothing.
static Model *new_model(const Builder *builder, const char *name, bool *unknown, bool is_log) {
    size_t rows = builder->row_count, states = builder->states.count;
    size_t pairs = MIN(rows, states * MAX(builder->actions.count, 1));
    Model *model = NEW(Model, 1);
    *model = (Model){.name = text_copy(text_of(name)),
                     .states = builder->states,
                     .actions = builder->actions,
                     .state_count = builder->states.count,
                     .first_pair = NEW(uint32_t, states + 1),
                     .pair_action = NEW(uint32_t, pairs),
                     .first_outcome = NEW(uint32_t, pairs + 1),
                     .next = NEW(uint32_t, rows),
                     .probability = NEW(double, rows),
                     .reward = NEW(double, rows),
                     .done = NEW(bool, rows),
                     .unknown = unknown ? unknown : NEW(bool, states)};
    if (is_log)
        model->log = (Evidence){.pair_count = NEW(double, pairs),
                                .outcome_count = NEW(double, rows),
                                .reward_spread = NEW(double, rows)};
    return model;
}

static Model *assemble(Assembly assembly, const char *name, bool *unknown) {
    Builder *builder = assembly.builder;
    if (builder->row_count == 0)
        fail("%s: it has no transitions", name);
    if (builder->row_count > INT32_MAX)
        fail("%s: it has more than the limit of %d transitions", name, INT32_MAX);
    Model *model = assembly.model = new_model(builder, name, unknown, assembly.is_log);
    group_by_state(&assembly);
    for (uint32_t state = 0; state < model->state_count; state++)
        add_state(&assembly, state);
    set_start(&assembly);
    free(assembly.first_row);
    free(assembly.order);
    free(builder->rows);
    free(builder->start);
    *builder = (Builder){0};
    return model;
}

static Builder *with_a_start(Builder *builder) {
    if (builder->start_count == 0 && builder->row_count > 0)
        builder_add_start(builder, builder->rows[0].state, 1);
    return builder;
}

Model *builder_model(Builder *builder, const char *name) {
    Model *model = assemble((Assembly){.builder = with_a_start(builder)}, name, NULL);
    if (!model->start)
        fail("%s: every start weight is 0", name);
    return model;
}

Model *builder_log(Builder *builder, const char *name) {
    return builder_log_with(with_a_start(builder), name, NULL, NULL);
}

Model *builder_log_with(Builder *builder, const char *name, bool *unknown,
                        uint32_t *outcome_of_row) {
    Assembly assembly = {.builder = builder, .outcome_of_row = outcome_of_row, .is_log = true};
    return assemble(assembly, name, unknown);
}
