// Iterations that stop on a proven bound, for chains that elimination would fill in.
#pragma once

#include "chain/chain.h"

// A way to solve x = b + P x, or x = b + x P if `transposed`, for a b with no minus sign. The chain
// is borrowed, and must be one component, without self-loops.
typedef struct {
    // What solves of one system can share. Null if the method does not apply.
    void *(*open)(const Chain *chain, bool transposed);

    // In place. Returns false, with `x` spoilt, if it cannot prove every entry right to
    // SOLVER_ERROR within about `most_sweeps` passes over the edges.
    bool (*solve)(void *shared, double *x, double most_sweeps);
    void (*close)(void *shared);
} Iteration;

// Takes as long as the chain takes to mix, however rare its exits are. Never if `transposed`.
extern const Iteration series_iteration;

// Also for chains that mix slowly, if the walk leaves within some 1e13 steps, or if what holds it
// longer is that the moves between some clusters are rare.
extern const Iteration krylov_iteration;
