// Modified policy iteration: a greedy sweep, then many cheap sweeps of the policy that it chose.
#pragma once

#include "plan/mdp.h"

// What a solver must reach.
typedef struct {
    double horizon; // a residual of e is an error of at most e * horizon; infinite if not known
    bool exact;     // solve by elimination alone
    bool may_gain;  // a loop may pay for ever; if so its states are given +inf, and solving stops
} Accuracy;

// The error allowed when the largest value is `scale`.
double error_allowed(double scale);

// Each improves `value` and `choice`, and returns false if it gave up as too slow.

// For problems whose walks soon forget where they began. It gives up at once on others.
bool iterate_mixing(const Mdp *mdp, double gamma, const Accuracy *accuracy, double *value,
                    uint32_t *choice);

// Gauss-Seidel, in the order of the states, on an undiscounted problem. `choice` is where it
// starts.
bool iterate_in_order(Mdp *mdp, const Accuracy *accuracy, size_t most_sweeps, double *value,
                      uint32_t *choice);
