// The one Bellman backup, over plain arrays.
#pragma once

#include "base/map.h"

#include <math.h>

// State s owns the pairs from first_pair[s] up to end_pair[s], and pair p owns the moves from
// first_move[p] up to end_move[p]. Packed arrays have end = first + 1; a model that grows can keep
// its runs anywhere. A pair's chance of ending the episode has no move, since no value follows.
typedef struct {
    const uint32_t *first_pair, *end_pair;
    const uint32_t *first_move, *end_move;
    const double *reward; // expected, per pair
    const uint32_t *next;
    const double *probability;
    double gamma;
} Bellman;

typedef struct {
    double value;
    uint32_t pair;
} Best;

// Σ P(s'|s,a) V(s')
static inline double expected_next(const Bellman *bellman, uint32_t pair, const double *value) {
    double sum = 0;
    for (uint32_t move = bellman->first_move[pair]; move < bellman->end_move[pair]; move++)
        sum += bellman->probability[move] * value[bellman->next[move]];
    return sum;
}

// Q(s,a) = r(s,a) + γ Σ P(s'|s,a) V(s')
static inline double backup_pair(const Bellman *bellman, uint32_t pair, const double *value) {
    return bellman->reward[pair] + bellman->gamma * expected_next(bellman, pair, value);
}

// V(s) = max Q(s,a), with the first pair that attains it. A state without pairs gives {0, NONE}.
static inline Best backup_state(const Bellman *bellman, uint32_t state, const double *value) {
    uint32_t first = bellman->first_pair[state], end = bellman->end_pair[state];
    if (first == end)
        return (Best){0, NONE};
    Best best = {-INFINITY, first};
    for (uint32_t pair = first; pair < end; pair++) {
        double q = backup_pair(bellman, pair, value);
        best.pair = q > best.value ? pair : best.pair;
        best.value = q > best.value ? q : best.value;
    }
    return best;
}
