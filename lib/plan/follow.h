// What a given policy is worth, and where it goes.
#pragma once

#include "plan/schedule.h"

// A policy for the first `state_count` states and `pair_count` pairs; any later state takes its one
// pair. Layer t is for when t steps have been taken, and the last is for ever after. It borrows.
typedef struct {
    size_t layers;
    uint32_t state_count, pair_count;
    const Schedule *choices; // may be null
    const double *weight; // [layer * pair_count + pair]; one layer, for NONE, if there are choices
} Rule;

// The chance of taking `pair`, which belongs to `state`.
static inline double rule_weight(const Rule *rule, size_t layer, uint32_t state, uint32_t pair) {
    if (state >= rule->state_count)
        return 1;
    layer = MIN(layer, rule->layers - 1);
    if (!rule->choices)
        return rule->weight[layer * rule->pair_count + pair];
    uint32_t chosen = rule->choices->pair[layer * rule->choices->state_count + state];
    return chosen == NONE ? rule->weight[pair] : chosen == pair;
}

// V(s) = Σ π(a|s) Q(s,a)
Schedule follow_values(const Mdp *mdp, const Rule *rule, Span span);

// Where a rule goes from any number of starts, which share the work of a solve. It borrows.
typedef struct Visits Visits;
Visits *visits_open(const Mdp *mdp, const Rule *rule, Span span);
void visits_close(Visits *visits);

// Calls `visit` for each layer of follow_values, with the discounted visits to each state in it.
void visits_from(Visits *visits, const double *start,
                 void (*visit)(void *context, size_t layer, const double *mass), void *context);

// The chance from each state, undiscounted, of ever stumbling, if that happens with the chance in
// `risk`, at [layer * state_count + state] for the first `risk_layers` layers and then as in the
// last. The caller frees it.
double *follow_risk(const Mdp *mdp, const Rule *rule, uint64_t steps, const double *risk,
                    size_t risk_layers);

// Σ start(s) V(s), over the states where the start is above 0.
double value_from(const double *start, const double *value, uint32_t count);
