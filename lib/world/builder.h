// Rows in any order become a Model here, and nowhere else.
#pragma once

#include "world/model.h"

typedef struct {
    uint32_t state, action, next; // `action` is 0 in a Markov chain
    bool done;
    double reward;
    double weight; // a probability, a percentage or a count; a row of weight 0 is dropped
} Outcome;

// Start one zeroed. Add labels to `states` and `actions` directly.
typedef struct {
    Labels states, actions;
    Outcome *rows;
    size_t row_count, row_capacity;
    double *start; // weights, in any scale; without any, the first row's state
    size_t start_count, start_capacity;

    // The power of ten of the finest digit printed in any weight, which says how far a sum may
    // miss by rounding. Left at 0, or at EXACT_DIGITS, probabilities are exact.
    int finest_digit;
    bool keeps_zeros; // so that a pair whose rows are all 0 is refused, not dropped
} Builder;

static inline void builder_add(Builder *builder, Outcome row) {
    if (row.weight == 0 && !builder->keeps_zeros)
        return;
    RESERVE(builder->rows, builder->row_capacity, builder->row_count + 1);
    builder->rows[builder->row_count++] = row;
}

void builder_add_start(Builder *builder, uint32_t state, double weight);

// Each uses the builder up. Repeated rows add up, and states without rows are endings.
Model *builder_model(Builder *builder, const char *name); // each pair sums to 1, or all to 100
Model *builder_log(Builder *builder, const char *name);   // the weights are counts

// As builder_model, for a world that can make any state's rows, and so need not hold them all.
// `add_rows` runs on any thread. It calls builder_add on `rows` at most `most_rows` times, and must
// itself set `done` on a row that enters an ending. `builder` has the labels and a start.
typedef struct {
    void (*add_rows)(void *context, uint32_t state, Builder *rows);
    void *context;
    size_t most_rows;
} Generator;

Model *builder_generate(Builder *builder, Generator generator, const char *name);

// For a log that knows more. `unknown` flags the states without rows that are not endings, and
// becomes the model's. `outcome_of_row` gets each row's outcome. Without starts, there are none.
Model *builder_log_with(Builder *builder, const char *name, bool *unknown,
                        uint32_t *outcome_of_row);
