// The undiscounted case, where a policy may go round a loop for ever.
#pragma once

#include "plan/solve.h"

// A loop that pays nothing is worth 0, one that gains is worth +inf and one that loses -inf. One
// whose gains and losses cancel has no total, and is left wherever it can be.
Plan solve_total(const Mdp *mdp);
