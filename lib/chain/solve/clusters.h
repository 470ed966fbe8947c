// Clusters of nodes that only rare edges join, and the small chain of the moves between them.
#pragma once

#include "chain/solve/solver.h"

// A node that is only passed through between clusters is a cluster by itself.
typedef struct {
    Chain chain;
    Solver *solver;
    uint32_t *of;  // each node's cluster
    double *share; // of the time spent in that cluster
} Clusters;

// For one component without self-loops. Null if the walk has no clusters that it rarely leaves.
Clusters *clusters_of(const Chain *chain);
void clusters_free(Clusters *clusters);
