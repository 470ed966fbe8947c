// fitq --apply, for a fitted policy.
#include "fit/apply.h"
#include "fit/vector/decide.h"
#include "fit/vector/policy_file.h"
#include "fit/vector/vector.h"
#include "stream/field.h"
#include "world/vector_states.h"

typedef struct {
    const QFunction *q;
    ColumnSet state;
    size_t step; // its column, if the policy depends on it
} Lookup;

typedef struct {
    Decision decision;
    uint64_t step;
    double state[];
} Query;

static void ask(const void *context, const Row *row, void *asked) {
    const Lookup *lookup = context;
    Query *query = asked;
    query->step = 0;
    if (lookup->step != NO_COLUMN && !parse_count(row->fields[lookup->step], &query->step))
        fail_field(row, lookup->step, "a count of steps");
    query->step = MIN(query->step, lookup->q->stage_count - 1);
    for (size_t i = 0; i < lookup->state.count; i++)
        query->state[i] = field_number(row, lookup->state.columns[i]);
}

static int by_step(const void *a, const void *b) {
    return (int)(*(Query *const *)a)->step - (int)(*(Query *const *)b)->step;
}

// The queries of each step are decided together, while its models are in the cache.
static void answer(const void *context, void *queries, size_t stride, size_t count) {
    const Lookup *lookup = context;
    size_t width = lookup->state.count;
    Query **sorted = NEW(Query *, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (Query *)((char *)queries + i * stride);
    if (lookup->step != NO_COLUMN)
        qsort(sorted, count, sizeof(Query *), by_step);
    double *states = NEW(double, count *width);
    Decision *decisions = NEW(Decision, count);
    for (size_t first = 0, i = 0; i < count; i++) {
        memcpy(states + i * width, sorted[i]->state, width * sizeof *states);
        if (i + 1 < count && sorted[i + 1]->step == sorted[i]->step)
            continue;
        q_decide(lookup->q, sorted[i]->step, states + first * width, i + 1 - first,
                 decisions + first);
        first = i + 1;
    }
    for (size_t i = 0; i < count; i++)
        sorted[i]->decision = decisions[i];
    free(decisions);
    free(states);
    free(sorted);
}

static bool put(const void *context, const void *query, Buffer *row) {
    Decision decision = ((const Query *)query)->decision;
    put_choice(row, ((const Lookup *)context)->q, decision.choice);
    put_number(row, decision.value);
    return decision.choice != NONE;
}

void apply_to_vectors(Reader *policy, Reader *states, const char *map, Writer *out) {
    QFunction *q = fitted_policy_read(policy);
    Lookup lookup = {q, vector_state_columns(states, &q->state_names, map),
                     q->stage_count > 1 ? column_require(states, text_of("step")) : NO_COLUMN};
    size_t query_size = sizeof(Query) + lookup.state.count * sizeof(double);
    apply_adviser(&(Adviser){&lookup, &q->action_names, query_size, ask, answer, put}, states, out);
    free(lookup.state.columns);
    q_free(q);
}
