// Solves a problem one strongly connected part at a time, from the last part to the first.
#pragma once

#include "plan/iterate.h"

// Every state must be able to finish, or be discounted. `choice` gets NONE in a state without
// pairs. If `accuracy` is exact, any other choice that it holds is where the search starts.
void solve_parts(const Mdp *mdp, double gamma, const Accuracy *accuracy, double *value,
                 uint32_t *choice);

// The value of taking `pair` until it leaves `state`, with no subtraction to lose a rare exit:
// (r + γ Σ P(s')V(s')) / (1 - γ + γ stop + γ Σ P(s')), over the other states s'.
double value_on_leaving(const Mdp *mdp, double gamma, uint32_t state, uint32_t pair,
                        const double *value);
