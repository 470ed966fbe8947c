// An order of elimination that keeps fill-in low.
#pragma once

#include "chain/graph.h"

typedef struct {
    uint32_t *order; // the nodes, first to last; the caller frees it
    double entries;  // in the factors
    double work;     // multiplications
} Ordering;

// `graph` must have each edge both ways.
Ordering ordering_of(Graph graph);
