// What can and cannot happen in a chain, decided from its edges alone. Nothing here recurses.
#pragma once

#include "base/map.h"

#include <stdbool.h>

// Node i leads to next[first[i]] up to next[first[i + 1] - 1]. Edges may repeat. Borrowed.
typedef struct {
    uint32_t count;
    const uint32_t *first, *next;
} Graph;

// Strongly connected components. No edge leads to a component of a higher number.
typedef struct {
    uint32_t count;
    uint32_t *of;      // each node's component
    uint32_t *first;   // count + 1: where each component begins in `members`
    uint32_t *members; // rising within a component
} Components;

Components components_of(Graph graph);
void components_free(Components *components);

// Every edge turned round, sources rising, each with its weight if there are any.
typedef struct {
    uint32_t *first, *source;
    double *weight;
} Reversed;

Reversed graph_reverse(Graph graph, const double *weight);
void reversed_free(Reversed *reversed);

static inline Graph reversed_graph(Reversed reversed, uint32_t count) {
    return (Graph){count, reversed.first, reversed.source};
}

// The fewest edges from a marked node to each node, or NONE. The caller frees them.
uint32_t *graph_distances(Graph graph, const bool *marked);

// For sorting items by key. Turns counts, held at first[key + 2], into cursors at first[key + 1].
// Once every item has been placed at its cursor, first[key] is where that key's run begins.
void counts_to_cursors(uint32_t *first, uint32_t keys);
