// A Markov chain that may leak, as flat arrays.
#pragma once

#include "chain/graph.h"

// From node i the walk goes to next[e] with probability[e], for e from first[i] to first[i + 1],
// and leaves the chain with exit[i]. Edges are above 0, in any order, and may repeat.
//
// A row and its exit should sum to 1, but solvers never rely on that: they skip self-loops, and
// take 1 - P(i,i) to be the exit plus the other edges. So an exit of 1e-18 keeps all its digits.
typedef struct {
    uint32_t count;
    uint32_t *first, *next;
    double *probability;
    double *exit;
} Chain;

static inline Graph chain_graph(const Chain *chain) {
    return (Graph){chain->count, chain->first, chain->next};
}

// The sum of P(node, j) x(j).
static inline double chain_expect(const Chain *chain, uint32_t node, const double *x) {
    double sum = 0;
    for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++)
        sum += chain->probability[edge] * x[chain->next[edge]];
    return sum;
}

// With zeroed arrays of those sizes.
Chain chain_new(uint32_t count, size_t edges);
void chain_free(Chain *chain);
