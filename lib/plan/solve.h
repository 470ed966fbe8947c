// Optimal values and policies, to a stated error.
#pragma once

#include "plan/mdp.h"

typedef struct {
    double *value;  // per state; infinite if the total is unbounded, and NaN if it has no limit
    uint32_t *pair; // per state, a best one; NONE in a state without pairs
    double error;   // no finite value is further than this from the truth
} Plan;

// V(s) = max over a of r(s,a) + γ Σ P(s'|s,a) V(s'), for any γ from 0 to 1. The error is at most
// 1e-6, and 1e-7 of the largest value, as far as doubles allow. Ties go towards finishing.
Plan plan_solve(const Mdp *mdp, double gamma);

// For that many states, with no pair chosen.
Plan plan_new(uint32_t states);
void plan_free(Plan *plan);

// The largest finite size among them.
double largest_value(const double *value, size_t count);
