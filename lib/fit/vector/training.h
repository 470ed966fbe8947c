// A log laid out for regression: scaled, grouped by model, and ordered so that rows which are near
// in space are near in memory.
#pragma once

#include "fit/vector/qfunction.h"

typedef struct {
    Examples *examples; // per model of a stage; they are runs of the arrays below

    size_t count;
    float *inputs, *weights, *rewards, *targets; // rewards are in units of q->unit
    uint32_t *successor;                         // among the next states; NONE after `done`
    float *low, *high;

    size_t next_count;
    float *next_states; // scaled
    uint32_t *next_row; // a row of the log that leads to each
} Training;

Training training_of_log(const Samples *log, const QFunction *q);
void training_free(Training *training);
