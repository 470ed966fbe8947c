// A log's transitions, added up as they are read, so that memory follows the distinct ones.
#pragma once

#include "base/random.h"
#include "world/builder.h"
#include "world/table/step.h"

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
} Counts;

// Starts to fetch from memory what two coming steps will need.
void counts_expect(const Counts *counts, const Step *later, const Step *sooner);

// The builder's row for this transition, which is added with no weight if it is new.
uint32_t counts_row(Counts *counts, const Step *step);

// `lot` decides the fold: transitions with the same lot share one. A weight above 1 stands for
// several transitions, which are dealt one by one.
void counts_add(Counts *counts, uint32_t row, const Step *step, uint64_t lot);
void counts_add_start(Counts *counts, uint32_t state, double weight, uint64_t lot);

// Uses `counts` up. `unknown` is as for builder_log_with.
Model *counts_model(Counts *counts, const char *name, bool *unknown);
