// Optimal values and policies, to a proven error.
#pragma once

#include "plan/mdp.h"

typedef struct {
    double *value;  // per state; infinite where the total reward is unbounded
    uint32_t *pair; // per state, a best one; NONE in a state without pairs
    double error;   // no finite value is further than this from the truth
} Plan;

// V(s) = max over a of r(s,a) + γ Σ P(s'|s,a) V(s'), for any γ from 0 to 1. The error is at most
// 1e-6, and 1e-7 of the largest value, as far as doubles allow. Ties go towards finishing.
Plan plan_solve(const Mdp *mdp, double gamma);
void plan_free(Plan *plan);
