// Elimination without subtraction (Grassmann, Taksar and Heyman), in dense fronts.
#pragma once

#include "chain/solve/fronts.h"

// The one algorithm, for one type of number. The chain must be one component, with some exit.
typedef struct {
    void *(*factor)(const PlacedEdges *edges, const Fronts *plan); // the caller frees the factors

    // Solves x = b + P x, or x = b + x P if `transposed`, in place. `x` goes by place in the order.
    void (*solve)(const Fronts *plan, const void *factors, void *x, bool transposed);
} Elimination;

extern const Elimination double_elimination, wide_elimination;
