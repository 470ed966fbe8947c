// Gauss-Seidel iteration that stops on a proven bound, for chains that elimination would fill in.
// It needs as many sweeps as the chain takes to mix, however long the walk takes to leave.
#pragma once

#include "chain/chain.h"

// Solves x = b + P x, or x = b + x P if `transposed`, in place. The chain must be one component,
// without self-loops. Returns false, with `x` as it was, once it seems to need over `most_sweeps`.
bool iterate(const Chain *chain, double *x, bool transposed, double most_sweeps)
    __attribute__((warn_unused_result));
