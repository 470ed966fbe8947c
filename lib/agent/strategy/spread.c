// Strategies for worlds whose states or actions are vectors. All but `ras` cut the states into
// cells, and on a cell's n-th visit take the n-th point of a sequence.
#include "agent/agent.h"
#include "base/error.h"
#include "sequence/sequence.h"
#include "world/cells.h"
#include "world/gauge.h"

// A gauge may find a new cell at every step. Past this many, their visits are forgotten.
enum { MOST_GAUGED_CELLS = 1 << 18 };

typedef struct {
    const Space *actions;
    Partition *partition; // null if each trial gauges its own cells
    Sequence *sequence;   // null if actions are labels
} Plan;

typedef struct {
    Plan plan;
    Gauge *gauge;
    CellVisits visits;
    uint64_t key; // of the trial, from which each cell has its own
} Agent;

// Idle lanes below the highest live one choose too, which is quicker than passing over them.
static void choose_uniformly(void *const *agents, Random *randoms, Lanes *lanes, uint32_t live) {
    (void)agents;
    const Space *actions = &lanes->simulator->actions;
    const Random *end = randoms + lanes_spanned(live, 1);
    for (size_t i = 0, width = actions->width; i < width; i++) {
        double *action = lanes->action + i;
        if (actions->kind == SPACE_BOX) {
            double low = actions->low[i], span = actions->high[i] - low;
            for (Random *random = randoms; random < end; random++, action += width)
                *action = low + span * random_unit(random);
        } else {
            uint64_t values = actions->kind == SPACE_BITS ? 2 : actions->names.count;
            for (Random *random = randoms; random < end; random++, action += width)
                *action = (double)(int64_t)random_below(random, values);
        }
    }
}

// From the unit cube onto the space. low + (high - low) may round to something other than high.
static void stretch(const Space *actions, bool vertices, double *points, size_t count) {
    for (size_t i = 0, width = actions->width; i < width; i++) {
        double low = actions->low[i], high = actions->high[i];
        for (double *x = points + i; x < points + count * width; x += width)
            *x = vertices ? low * (1 - *x) + high * *x : low + (high - low) * *x;
    }
}

static uint64_t gauged_cell(Agent *agent, const double *state) {
    if (gauge_observe(agent->gauge, state) || agent->visits.sparse.count == MOST_GAUGED_CELLS) {
        cell_visits_clear(&agent->visits);
        agent->key = mix_bits(agent->key + 1);
    }
    return gauge_cell(agent->gauge);
}

static void choose_in_cell(void *const *agents, Random *randoms, Lanes *lanes, uint32_t live) {
    (void)randoms;
    const Plan *plan = &((const Agent *)agents[0])->plan;
    size_t count = lanes_spanned(live, 1);
    uint64_t cells[MOST_LANES];
    if (plan->partition)
        partition_cells(plan->partition, lanes->state, count, cells);
    else
        for (size_t lane = 0; lane < count; lane++)
            cells[lane] =
                gauged_cell(agents[lane], lanes->state + lane * lanes->simulator->states.width);
    for (size_t lane = 0; !((Agent *)agents[0])->visits.counts && lane < count; lane++)
        map_prefetch(&((Agent *)agents[lane])->visits.sparse, cells[lane]);
    Draw draws[MOST_LANES];
    for (size_t lane = 0; lane < count; lane++) {
        Agent *agent = agents[lane];
        draws[lane] =
            (Draw){mix_bits(agent->key + cells[lane]), cell_visit(&agent->visits, cells[lane])};
    }
    if (plan->sequence) {
        plan->sequence->points(plan->sequence, draws, count, lanes->action);
        stretch(plan->actions, plan->sequence->vertices, lanes->action, count);
        return;
    }
    for (size_t lane = 0; lane < count; lane++)
        lanes->action[lane] =
            (double)shuffle_draw(plan->actions->names.count, draws[lane].key, draws[lane].index);
}

static void *create(const void *configured, const Setting *setting) {
    const Plan *plan = configured;
    Agent agent = {
        .plan = *plan,
        .gauge = plan->partition ? NULL : gauge_new(setting->simulator->states.width),
        .visits = cell_visits_new(plan->partition ? plan->partition->count : INFINITY),
    };
    return COPY(&agent, 1);
}

static void destroy(void *agent) {
    cell_visits_free(&((Agent *)agent)->visits);
    free(((Agent *)agent)->gauge);
    free(agent);
}

static void reset(void *memory, Random *random) {
    Agent *agent = memory;
    cell_visits_clear(&agent->visits);
    if (agent->gauge)
        gauge_reset(agent->gauge);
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
        .partition = states->kind != SPACE_BOX || chosen || grain
                         ? partition_new(states, per_axis, grain)
                         : NULL,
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
