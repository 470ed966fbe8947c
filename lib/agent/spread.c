// Strategies for worlds whose states or actions are vectors. All but `ras` cut the states into
// cells, and on a cell's n-th visit take the n-th point of a sequence.
#include "agent/agent.h"
#include "base/error.h"
#include "sequence/sequence.h"
#include "world/cells.h"

typedef struct {
    const Space *actions;
    Partition *partition;
    Sequence *sequence; // null if actions are labels
} Plan;

typedef struct {
    Plan plan;
    CellVisits visits;
    uint64_t key; // of the trial, from which each cell has its own
} Agent;

// The unit cube onto a box. Rounding must not step outside it.
static inline double stretch(double low, double high, double unit) {
    double value = low + unit * (high - low);
    return MIN(value, high);
}

static inline void draw_in_cell(Agent *agent, const double *state, double *action) {
    const Plan *plan = &agent->plan;
    uint64_t cell = partition_cell(plan->partition, state);
    uint64_t visit = cell_visit(&agent->visits, cell), key = mix_bits(agent->key + cell);
    if (!plan->sequence) {
        *action = (double)shuffle_draw(plan->actions->names.count, key, visit);
        return;
    }
    plan->sequence->point(plan->sequence, key, visit, action);
    for (size_t i = 0; i < plan->actions->width; i++)
        action[i] = stretch(plan->actions->low[i], plan->actions->high[i], action[i]);
}

static void choose_uniformly(void *const *agents, Random *randoms, Lanes *lanes, uint32_t live) {
    (void)agents;
    const Space *actions = &lanes->simulator->actions;
    for (size_t i = 0, width = actions->width; i < width; i++) {
        double *action = lanes->action + i;
        if (actions->kind == SPACE_BOX) {
            double low = actions->low[i], high = actions->high[i];
            for (uint32_t rest = live; rest;) {
                size_t lane = take_lane(&rest);
                action[lane * width] = stretch(low, high, random_unit(&randoms[lane]));
            }
            continue;
        }
        uint64_t values = actions->kind == SPACE_BITS ? 2 : actions->names.count;
        for (uint32_t rest = live; rest;) {
            size_t lane = take_lane(&rest);
            action[lane * width] = (double)(int64_t)random_below(&randoms[lane], values);
        }
    }
}

static void choose_in_cell(void *const *agents, Random *randoms, Lanes *lanes, uint32_t live) {
    (void)randoms;
    const Simulator *simulator = lanes->simulator;
    while (live) {
        size_t lane = take_lane(&live);
        draw_in_cell(agents[lane], lanes->state + lane * simulator->states.width,
                     lanes->action + lane * simulator->actions.width);
    }
}

static void *create(const void *configured, const Setting *setting) {
    (void)setting;
    const Plan *plan = configured;
    Agent agent = {.plan = *plan, .visits = cell_visits_new(plan->partition)};
    return COPY(&agent, 1);
}

static void destroy(void *agent) {
    cell_visits_free(&((Agent *)agent)->visits);
    free(agent);
}

static void reset(void *memory, Random *random) {
    Agent *agent = memory;
    cell_visits_clear(&agent->visits);
    agent->key = random_bits(random);
}

static void release(void *configured) {
    Plan *plan = configured;
    free(plan->partition);
    free(plan->sequence);
    free(plan);
}

static Plan *plan_with(Spec spec, const Setting *setting, Sequence *sequence) {
    const Space *states = &setting->simulator->states;
    bool chosen = spec_has(spec, "cells");
    if (chosen && states->kind != SPACE_BOX)
        fail_usage("'%s': cells divide a box of states, and this world's states are no box",
                   spec.text);
    uint64_t per_axis = chosen ? spec_count(spec, "cells", 1, MOST_CELLS_PER_AXIS) : 0;
    // The thesis's own sequences keep its cells, which are as wide as the longest move.
    double grain = sequence && !sequence->randomised ? states->reach : states->reach / 2;
    Plan plan = {
        .actions = &setting->simulator->actions,
        .partition = partition_new(states, per_axis, grain),
        .sequence = sequence,
    };
    return COPY(&plan, 1);
}

// Refuses actions that are not vectors of up to `most` coordinates.
static size_t action_width(Spec spec, const Setting *setting, bool takes_bits, size_t most) {
    SpaceKind kind = setting->simulator ? setting->simulator->actions.kind : SPACE_LABELS;
    if (kind == SPACE_LABELS || (kind == SPACE_BITS && !takes_bits))
        fail_usage("'%s' needs actions that are %s, and this world's are %s; try ldas", spec.text,
                   takes_bits ? "bits or a box" : "a box", kind == SPACE_BITS ? "bits" : "labels");
    size_t width = setting->simulator->actions.width;
    if (width > most)
        fail_usage("'%s' takes actions of up to %zu coordinates, and this world's have %zu",
                   spec.text, most, width);
    return width;
}

static void *configure_sobol(Spec spec, const Setting *setting) {
    return plan_with(spec, setting, sobol_sequence(action_width(spec, setting, false, SIZE_MAX)));
}

static void *configure_ldas(Spec spec, const Setting *setting) {
    const Space *actions = &setting->simulator->actions;
    if (actions->kind == SPACE_BOX)
        return configure_sobol(spec, setting);
    return plan_with(spec, setting,
                     actions->kind == SPACE_BITS ? shuffle_sequence(actions->width) : NULL);
}

static void *configure_halton(Spec spec, const Setting *setting) {
    size_t width = action_width(spec, setting, false, MOST_DIMENSIONS);
    Sequence *halton = halton_sequence(spec, width);
    if (halton->dimension != width)
        fail_usage("'%s': expected as many bases as an action has coordinates, which is %zu",
                   spec.text, width);
    return plan_with(spec, setting, halton);
}

static void *configure_hypercube(Spec spec, const Setting *setting) {
    size_t width = action_width(spec, setting, true, MOST_HYPERCUBE_DIMENSIONS);
    return plan_with(spec, setting, hypercube_sequence(width));
}

#define BY_CELL                                                                                    \
    .takes_vectors = true, .release = release, .create = create, .destroy = destroy,               \
    .reset = reset, .choose_lanes = choose_in_cell

const Strategy vector_ras_strategy = {
    {"ras", NULL, NULL},
    .takes_vectors = true,
    .choose_lanes = choose_uniformly,
};

const Strategy vector_ldas_strategy = {
    {"ldas", "cells=", NULL},
    .configure = configure_ldas,
    BY_CELL,
};

const Strategy halton_strategy = {
    {"halton", "bases=,scramble=0,cells=", "Halton's sequence in each cell, for a box of actions"},
    .configure = configure_halton,
    BY_CELL,
};

const Strategy sobol_strategy = {
    {"sobol", "cells=", "a scrambled Sobol sequence in each cell, for a box of actions"},
    .configure = configure_sobol,
    BY_CELL,
};

const Strategy hypercube_strategy = {
    {"hypercube", "cells=", "even vertices, then odd ones, in each cell, for bits or a box"},
    .configure = configure_hypercube,
    BY_CELL,
};
