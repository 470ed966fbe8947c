// A log's transitions, added up as they are read, so that memory follows the distinct ones.
#pragma once

#include "base/random.h"
#include "world/builder.h"

// A transition that waits to be added, while its memory is fetched.
typedef struct {
    Outcome outcome;
    uint64_t lot, key;
} Waiting;

enum { MOST_WAITING = 64 };

// Start one with its first two members set.
typedef struct {
    bool pools_rewards;
    size_t folds;

    Builder builder;
    Map index; // from a hash of a transition to its row in the builder

    // For each row: the sum of its rewards' excess over the first seen, in two parts, the sum of
    // the squares of that, then each fold's count and reward sum. Only if rewards are pooled.
    double *details;
    size_t detail_capacity;
    double *fold_starts; // [state * folds + fold]
    size_t fold_start_count, fold_start_capacity;
    Random dealer;

    Waiting waiting[MOST_WAITING];
    size_t waiting_count;
} Counts;

// Adds the transitions that wait, so that `builder` holds them all.
void counts_flush(Counts *counts);

// `lot` decides the fold: transitions with the same lot share one. A weight above 1 stands for
// several transitions, which are dealt one by one.
static inline void counts_add(Counts *counts, Outcome outcome, uint64_t lot) {
    uint64_t key = ((uint64_t)outcome.state << 32 | outcome.next) +
                   ((uint64_t)outcome.action << 1 | outcome.done) * 0x9E3779B97F4A7C15;
    if (!counts->pools_rewards) {
        uint64_t reward_bits;
        memcpy(&reward_bits, &outcome.reward, sizeof reward_bits);
        key += mix_bits(reward_bits);
    }
    map_prefetch(&counts->index, key);
    counts->waiting[counts->waiting_count++] = (Waiting){outcome, lot, key};
    if (counts->waiting_count == MOST_WAITING)
        counts_flush(counts);
}

void counts_add_start(Counts *counts, uint32_t state, double weight, uint64_t lot);

// Uses `counts` up, once flushed. `unknown` is as for builder_log_with.
Model *counts_model(Counts *counts, const char *name, bool *unknown);
