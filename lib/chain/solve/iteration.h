// Iterations that stop on a proven bound, for chains that elimination would fill in.
#pragma once

#include "chain/chain.h"

// Each solves x = b + P x, or x = b + x P if `transposed`, in place, for a b with no minus sign.
// The chain must be one component, without self-loops. Each returns false, with `x` spoilt, if it
// cannot prove every entry right to SOLVER_ERROR within about `most_sweeps` passes over the edges.
typedef bool Iteration(const Chain *chain, double *x, bool transposed, double most_sweeps);

// Takes as long as the chain takes to mix, however rare its exits are. Never if `transposed`.
Iteration iterate_series;

// Also for chains that mix slowly, if the walk leaves within some 1e13 steps.
Iteration iterate_krylov;
