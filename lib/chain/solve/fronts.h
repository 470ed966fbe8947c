// The plan of an elimination, made from a chain's edges alone: a tree of dense fronts.
#pragma once

#include "chain/chain.h"

// Nodes go by their place in the order. A front eliminates a run of them, and hands what that
// does to its border, the later nodes that they touch, to its parent.
typedef struct {
    uint32_t first, pivots;
    uint32_t border_size;
    uint32_t last_child, elder_sibling; // or NONE
    size_t border_at;                   // in `borders`
    size_t factors_at;                  // it keeps pivots * (pivots + 2 * border_size) numbers
} Front;

typedef struct {
    uint32_t node_count, count;
    uint32_t *order;   // the node at each place
    Front *fronts;     // each subtree is a run, with its root last
    uint32_t *borders; // rising within a front
    uint32_t widest;   // the most pivots and border of any front
    double entries;    // numbers in the factors
    double work;       // multiplications
} Fronts;

// For a connected graph. If the factors would hold over `most_entries`, no front is made.
Fronts fronts_of(Graph graph, double most_entries);
void fronts_free(Fronts *fronts);

// A chain's edges, each kept by the earlier of its ends in the order, whose front takes it in.
// Place k has those that leave it from first[2k], and those that enter it from first[2k + 1].
typedef struct {
    uint32_t *first, *other; // the place of the later end
    double *probability;
    double *exit; // of each place
} PlacedEdges;

PlacedEdges place_edges(const Chain *chain, const Fronts *plan); // without self-loops
void placed_edges_free(PlacedEdges *edges);

// Eliminating k of n nodes takes n^2 + (n - 1)^2 + ... multiplications, to k terms.
static inline double front_work(const Front *front) {
    double pivots = front->pivots, border = front->border_size;
    return pivots * (pivots * pivots / 3 + border * (pivots + border));
}
