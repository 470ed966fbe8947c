#include "world/builder.h"

#include "base/error.h"
#include "base/parallel.h"
#include "world/rounding.h"

#include <assert.h>
#include <float.h>

enum { SHORT_RUN = 24, PIECE_ROWS = 8192, LOOK_AHEAD = 16 };

// A row as it is sorted among those of its state.
typedef struct {
    uint64_t key; // its action, then its next state, then `done`
    double reward, weight;
    uint32_t state, row;
} Entry;

// Some consecutive states, whose rows are sorted on any thread and then added to the model in turn.
typedef struct {
    uint32_t first, end;
    Entry *entries;
    size_t count, capacity;
    Builder generated;
} Piece;

typedef struct {
    Builder *builder;
    Generator generator; // if it has none, the rows are the builder's
    Model *model;
    uint32_t *first_row; // of each state, in `order`
    uint32_t *order;
    uint32_t *outcome_of_row;
    uint32_t states_fetched;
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

static Entry entry_of(Outcome outcome, uint32_t row) {
    uint64_t key = (uint64_t)outcome.action << 33 | (uint64_t)outcome.next << 1 | outcome.done;
    return (Entry){key, outcome.reward, outcome.weight, outcome.state, row};
}

static uint32_t action_of(const Entry *entry) {
    return (uint32_t)(entry->key >> 33);
}

static inline bool precedes(const Entry *a, const Entry *b) {
    return a->key != b->key ? a->key < b->key : a->reward < b->reward;
}

static int compare_entries(const void *first, const void *second) {
    const Entry *a = first, *b = second;
    return precedes(a, b) ? -1 : precedes(b, a) ? 1 : (a->row > b->row) - (a->row < b->row);
}

// Rows mostly come nearly in order, which insertion sorts quickest. It gives up on the others.
static void sort_entries(Entry *entries, size_t count) {
    size_t moves = 0;
    for (size_t i = 1; i < count; i++) {
        if (!precedes(&entries[i], &entries[i - 1]))
            continue;
        Entry entry = entries[i];
        size_t at = i;
        for (; at > 0 && precedes(&entry, &entries[at - 1]); at--)
            entries[at] = entries[at - 1];
        entries[at] = entry;
        if ((moves += i - at) > SHORT_RUN * i) {
            qsort(entries, count, sizeof *entries, compare_entries);
            return;
        }
    }
}

static bool fetch_piece(void *context, void *job) {
    Assembly *assembly = context;
    Piece *piece = job;
    const uint32_t *first_row = assembly->first_row;
    uint32_t state = piece->first = assembly->states_fetched;
    for (size_t rows = 0; rows < PIECE_ROWS && state < assembly->builder->states.count; state++)
        rows += first_row ? first_row[state + 1] - first_row[state] : assembly->generator.most_rows;
    piece->end = assembly->states_fetched = state;
    return piece->first < piece->end;
}

static void generate_rows(const Assembly *assembly, uint32_t state, Piece *piece) {
    Builder *generated = &piece->generated;
    generated->row_count = 0;
    assembly->generator.add_rows(assembly->generator.context, state, generated);
    assert(generated->row_count <= assembly->generator.most_rows);
    RESERVE(piece->entries, piece->capacity, piece->count + generated->row_count);
    for (uint32_t row = 0; row < generated->row_count; row++)
        piece->entries[piece->count++] = entry_of(generated->rows[row], row);
}

static void gather_rows(const Assembly *assembly, uint32_t state, Piece *piece) {
    const Builder *builder = assembly->builder;
    const uint32_t *first = assembly->first_row, *order = assembly->order;
    RESERVE(piece->entries, piece->capacity, piece->count + first[state + 1] - first[state]);
    for (size_t i = first[state]; i < first[state + 1]; i++) {
        if (i + 2 * LOOK_AHEAD < builder->row_count) {
            __builtin_prefetch(&builder->rows[order[i + 2 * LOOK_AHEAD]]);
            __builtin_prefetch(&first[builder->rows[order[i + LOOK_AHEAD]].next]);
        }
        Outcome row = builder->rows[order[i]];
        row.done |= first[row.next] == first[row.next + 1] && !assembly->model->unknown[row.next];
        piece->entries[piece->count++] = entry_of(row, order[i]);
    }
}

static void sort_piece(void *context, void *job) {
    const Assembly *assembly = context;
    Piece *piece = job;
    piece->count = 0;
    RESERVE(piece->entries, piece->capacity, 1);
    for (uint32_t state = piece->first; state < piece->end; state++) {
        size_t start = piece->count;
        (assembly->first_row ? gather_rows : generate_rows)(assembly, state, piece);
        sort_entries(piece->entries + start, piece->count - start);
    }
}

static _Noreturn void fail_sum(const Assembly *assembly, const Entry *row, double sum) {
    const Model *model = assembly->model;
    Text state = labels_text(&model->states, row->state);
    if (!model->actions.count)
        fail("%s: the probabilities of state '%.*s' sum to %.10g, expected %g", model->name,
             SHOWN(state), sum, assembly->total);
    Text action = labels_text(&model->actions, action_of(row));
    fail("%s: the probabilities of state '%.*s', action '%.*s' sum to %.10g, expected %g",
         model->name, SHOWN(state), SHOWN(action), sum, assembly->total);
}

// What to divide a pair's weights by. A sum that is off by float rounding alone leaves them be.
static double divisor(Assembly *assembly, const Entry *row, double sum, size_t rows) {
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

// Takes the rows of one pair from `head` on, and returns where they end.
static const Entry *add_pair(Assembly *assembly, const Entry *head, const Entry *limit) {
    Model *model = assembly->model;
    const Entry *row = head, *last = NULL;
    uint32_t pair = model->pair_count++, first = model->outcome_count, end = first;
    double sum = 0, *probability = model->probability;
    for (; row < limit && row->state == head->state && action_of(row) == action_of(head); row++) {
        if (row->weight == 0)
            continue;
        if (last && !precedes(last, row)) {
            probability[end - 1] += row->weight;
        } else { // zeros are left unwritten, so that their pages cost nothing
            model->next[end] = (uint32_t)(row->key >> 1);
            if (row->reward != 0)
                model->reward[end] = row->reward;
            if (row->key & 1)
                model->done[end] = true;
            probability[end++] = row->weight;
        }
        if (assembly->outcome_of_row)
            assembly->outcome_of_row[row->row] = end - 1;
        sum += row->weight;
        last = row;
    }
    if (assembly->is_log) {
        model->log.pair_count[pair] = sum;
        memcpy(model->log.outcome_count + first, probability + first,
               (end - first) * sizeof(double));
    }
    double total = divisor(assembly, head, sum, (size_t)(row - head));
    for (uint32_t outcome = first; total != 1 && outcome < end; outcome++)
        probability[outcome] = MAX(probability[outcome] / total, DBL_TRUE_MIN);
    model->pair_action[pair] = action_of(head);
    model->first_outcome[pair + 1] = model->outcome_count = end;
    return row;
}

static void add_piece(void *context, void *job) {
    Assembly *assembly = context;
    const Piece *piece = job;
    const Entry *row = piece->entries, *limit = row + piece->count;
    for (uint32_t state = piece->first; state < piece->end; state++) {
        while (row < limit && row->state == state)
            row = add_pair(assembly, row, limit);
        assembly->model->first_pair[state + 1] = assembly->model->pair_count;
    }
}

static void release_piece(void *job) {
    Piece *piece = job;
    free(piece->entries);
    free(piece->generated.rows);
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
static Model *new_model(const Builder *builder, size_t rows, const char *name, bool *unknown,
                        bool is_log) {
    size_t states = builder->states.count;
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
    size_t rows = builder->row_count + builder->states.count * assembly.generator.most_rows;
    if (rows == 0)
        fail("%s: it has no transitions", name);
    if (rows > INT32_MAX)
        fail("%s: it has more than the limit of %d transitions", name, INT32_MAX);
    Model *model = assembly.model = new_model(builder, rows, name, unknown, assembly.is_log);
    if (!assembly.generator.add_rows)
        group_by_state(&assembly);
    parallel_stages(
        &(Stages){&assembly, sizeof(Piece), fetch_piece, sort_piece, add_piece, release_piece});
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

Model *builder_generate(Builder *builder, Generator generator, const char *name) {
    return assemble((Assembly){.builder = builder, .generator = generator}, name, NULL);
}

Model *builder_log(Builder *builder, const char *name) {
    return builder_log_with(with_a_start(builder), name, NULL, NULL);
}

Model *builder_log_with(Builder *builder, const char *name, bool *unknown,
                        uint32_t *outcome_of_row) {
    Assembly assembly = {.builder = builder, .outcome_of_row = outcome_of_row, .is_log = true};
    return assemble(assembly, name, unknown);
}
