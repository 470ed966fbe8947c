// The long run within a chain's closed classes.
#pragma once

#include "chain/solve/solver.h"

// The stationary distribution of each closed class, and 0 elsewhere. The caller frees it.
// `solver` must be the chain's own.
Wide *class_distributions(const Chain *chain, const Solver *solver);
