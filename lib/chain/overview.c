#include "chain/overview.h"

#include "chain/graph.h"
#include "chain/stationary.h"

#include <math.h>

// A `done` row arrives in a state, but does not go on from it: it leads to a copy without edges.
static double count_unreachable(const Model *model, const Policy *policy) {
    if (!model->start)
        return NAN;
    uint32_t count = model->state_count, edges = 0;
    uint32_t *first = NEW(uint32_t, 2 * (size_t)count + 1),
             *next = NEW(uint32_t, model->outcome_count);
    bool *starts = NEW(bool, 2 * (size_t)count);
    for (uint32_t state = 0; state < count; state++) {
        starts[state] = model->start[state] > 0;
        for (uint32_t pair = model->first_pair[state]; pair < model->first_pair[state + 1]; pair++)
            for (uint32_t i = model->first_outcome[pair]; i < model->first_outcome[pair + 1]; i++)
                if (policy->weight[pair] > 0)
                    next[edges++] = model->next[i] + (model->done[i] ? count : 0);
        first[state + 1] = edges;
    }
    for (uint32_t copy = count; copy < 2 * count; copy++)
        first[copy + 1] = edges;
    uint32_t *distance = graph_distances((Graph){2 * count, first, next}, starts), unreachable = 0;
    for (uint32_t state = 0; state < count; state++)
        unreachable += distance[state] == NONE && distance[count + state] == NONE;
    free(distance);
    free(starts);
    free(next);
    free(first);
    return unreachable;
}

void write_overview(Writer *writer, const Model *model, const Policy *policy, bool restart) {
    bool is_log = model_is_log(model), has_episodes = model->log.start_count;
    double seen_once = is_log ? 0 : NAN, unknown = 0;
    for (uint32_t pair = 0; is_log && pair < model->pair_count; pair++)
        seen_once += model->log.pair_count[pair] <= 1;
    for (uint32_t state = 0; state < model->state_count; state++)
        unknown += model->unknown[state];
    ClosedClasses classes = closed_classes(model, policy, restart);
    free(classes.of);

    writer_header(writer, "states,pairs,pairs_seen_once,episodes,censored,unknown,unreachable,"
                          "closed_classes");
    Buffer *row = writer_row(writer);
    put_integer(row, model->state_count);
    put_integer(row, model->pair_count);
    put_number(row, seen_once);
    put_number(row, has_episodes ? model->log.episodes : NAN);
    put_number(row, has_episodes ? model->log.censored : NAN);
    put_number(row, unknown);
    put_number(row, count_unreachable(model, policy));
    put_integer(row, classes.count);
    end_row(row);
}

typedef struct {
    const Model *model;
    Stationary stationary;
} Shares;

static void put_share(void *context, size_t state, Buffer *row) {
    const Shares *shares = context;
    const Stationary *stationary = &shares->stationary;
    uint32_t class = stationary->classes.of[state];
    put_text(row, labels_text(&shares->model->states, state));
    put_number(row, stationary->share ? stationary->share[state] : NAN);
    put_number(row, class == NONE ? NAN : class + 1.0);
    put_number(row, class == NONE ? NAN : stationary->within[state]);
    end_row(row);
}

void write_stationary(Writer *writer, const Model *model, const Policy *policy, bool restart) {
    Shares shares = {model, stationary_of(model, policy, restart)};
    if (!shares.stationary.share)
        note("%s: the long run depends on the start; name one with --from or --start", model->name);
    writer_header(writer, "state,probability,class,within");
    writer_each(writer, model->state_count, put_share, &shares);
    stationary_free(&shares.stationary);
}
