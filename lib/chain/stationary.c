#include "chain/stationary.h"

#include "base/error.h"
#include "chain/solve/classes.h"

#include <float.h>

// The states are the first nodes. One more draws the start, and after it come the places where
// walks rest, one for each state that can be left but is entered on a `done` row.
typedef struct {
    const Model *model;
    Chain chain;
    uint32_t *resting_state; // of each node after the start
    Solver *solver;
    bool restart;
} LongRun;

static void add_edge(Chain *chain, uint32_t node, uint32_t next, double probability) {
    uint32_t edge = chain->first[node + 1]++;
    chain->next[edge] = next;
    chain->probability[edge] = MAX(probability, DBL_TRUE_MIN);
}

// An ending, or a state whose rows all lead back to it.
static bool is_at_rest(const Model *model, uint32_t state) {
    uint32_t outcome = model->first_outcome[model->first_pair[state]];
    uint32_t end = model->first_outcome[model->first_pair[state + 1]];
    while (outcome < end && model->next[outcome] == state)
        outcome++;
    return outcome == end && !model->unknown[state];
}

static void add_state(LongRun *run, const Policy *policy, uint32_t state, uint32_t *rest_node) {
    const Model *model = run->model;
    uint32_t start = model->state_count;
    for (uint32_t pair = model->first_pair[state]; pair < model->first_pair[state + 1]; pair++)
        for (uint32_t i = model->first_outcome[pair];
             policy->weight[pair] > 0 && i < model->first_outcome[pair + 1]; i++) {
            uint32_t next = model->next[i];
            if (run->restart && (model->done[i] || model->unknown[next])) {
                next = start;
            } else if (model->done[i] && rest_node[next] != NONE) {
                if (!rest_node[next]) {
                    rest_node[next] = run->chain.count++;
                    run->resting_state[rest_node[next] - start - 1] = next;
                }
                next = rest_node[next];
            }
            add_edge(&run->chain, state, next, policy->weight[pair] * model->probability[i]);
        }
    if (run->restart && !model_action_count(model, state))
        add_edge(&run->chain, state, start, 1);
}

// In place, since the solver points at the chain.
static void long_run_open(LongRun *run, const Model *model, const Policy *policy, bool restart) {
    if (policy->layers > 1)
        fail("the long run needs a policy without a step column");
    uint32_t states = model->state_count, *rest_node = NEW(uint32_t, states);
    *run = (LongRun){model, chain_new(2 * states + 1, model->outcome_count + 2 * (size_t)states),
                     NEW(uint32_t, states), .restart = restart};
    for (uint32_t state = 0; state < states; state++)
        rest_node[state] = is_at_rest(model, state) ? NONE : 0;
    Chain *chain = &run->chain;
    chain->count = states + 1;
    for (uint32_t node = 0; node < chain->count; node++) {
        chain->first[node + 1] = chain->first[node];
        if (node < states)
            add_state(run, policy, node, rest_node);
        const double *start = node != states ? NULL : restart ? model_start(model) : model->start;
        for (uint32_t state = 0; start && state < states; state++)
            if (start[state] > 0)
                add_edge(chain, node, state, start[state]);
    }
    run->solver = solver_new(chain);
    free(rest_node);
}

static void long_run_free(LongRun *run) {
    solver_free(run->solver);
    chain_free(&run->chain);
    free(run->resting_state);
}

static ClosedClasses classes_of(const LongRun *run) {
    const Components *components = solver_components(run->solver);
    ClosedClasses classes = {.of = NEW(uint32_t, run->model->state_count)};
    for (uint32_t state = 0; state < run->model->state_count; state++) {
        uint32_t component = components->of[state];
        uint32_t first = components->members[components->first[component]];
        if (!solver_is_closed(run->solver, component) ||
            (!run->restart && run->model->unknown[state]))
            classes.of[state] = NONE;
        else
            classes.of[state] = first == state ? classes.count++ : classes.of[first];
    }
    return classes;
}

ClosedClasses closed_classes(const Model *model, const Policy *policy, bool restart) {
    LongRun run;
    long_run_open(&run, model, policy, restart);
    ClosedClasses classes = classes_of(&run);
    long_run_free(&run);
    return classes;
}

// The chance that the walk ends up in each component, or null if that takes a start and there is
// none.
static Wide *class_chances(const LongRun *run) {
    const Components *components = solver_components(run->solver);
    uint32_t start = run->model->state_count, closed = 0, last_closed = 0;
    for (uint32_t component = 0; component < components->count; component++)
        if (solver_is_closed(run->solver, component) &&
            components->members[components->first[component]] != start)
            closed++, last_closed = component;
    if (closed > 1 && !run->model->start)
        return NULL;
    Wide *chance = NEW(Wide, components->count);
    if (closed == 1) {
        chance[last_closed] = wide_of(1);
        return chance;
    }
    Wide *inflow = NEW(Wide, run->chain.count);
    inflow[start] = wide_of(1);
    solver_occupancy_wide(run->solver, inflow);
    for (uint32_t node = 0; node < run->chain.count; node++)
        chance[components->of[node]] = wide_add(chance[components->of[node]], inflow[node]);
    free(inflow);
    return chance;
}

Stationary stationary_of(const Model *model, const Policy *policy, bool restart) {
    LongRun run;
    long_run_open(&run, model, policy, restart);
    const uint32_t *component = solver_components(run.solver)->of;
    uint32_t start = model->state_count;
    Wide *within = class_distributions(&run.chain, run.solver), *chance = class_chances(&run);
    Wide stepping = {0}; // drawing a start takes no time
    for (uint32_t state = 0; state < start; state++)
        if (component[state] == component[start])
            stepping = wide_add(stepping, within[state]);

    Stationary stationary = {classes_of(&run), NEW(double, start),
                             chance ? NEW(double, start) : NULL};
    for (uint32_t node = 0; node < run.chain.count; node++) {
        if (node == start || within[node].digits == 0)
            continue;
        Wide share = within[node];
        if (component[node] == component[start])
            share = wide_divide(share, stepping);
        uint32_t state = node < start ? node : run.resting_state[node - start - 1];
        if (node < start && stationary.classes.of[node] != NONE)
            stationary.within[node] = narrow(share);
        if (chance)
            stationary.share[state] += narrow(wide_multiply(share, chance[component[node]]));
    }
    free(within);
    free(chance);
    long_run_free(&run);
    return stationary;
}

void stationary_free(Stationary *stationary) {
    free(stationary->classes.of);
    free(stationary->within);
    free(stationary->share);
}
