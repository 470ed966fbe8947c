// A policy's value on some of a log's rows, and how far off that may be.
#pragma once

#include "fit/label/noise.h"
#include "fit/label/solution.h"

// What a summary has a row for: each of `states`, or if that is null, the model's own start.
typedef struct {
    const Model *model;
    size_t count;
    uint32_t *states;
} Starts;

static inline double value_at_start(const Starts *starts, size_t i, const double *value) {
    return starts->states ? value[starts->states[i]]
                          : value_from(starts->model->start, value, starts->model->state_count);
}

typedef struct {
    const Solution *fit;
    const Slice *whole;
    const Rule *rule;
    const Slice *prior; // to make a first guess from; the rule may have been fitted to it
    const Noise *noise; // in `prior`
    const Slice *rows;  // to correct the guess by
} Hearing;

typedef struct {
    double unbiased; // to first order
    double hedged;   // less noisy, but drawn towards the value of the logged policy
    double variance; // had the rows been as many as the whole log's
    double surprise; // what an outcome could do that the rows have yet to show
    double upside;   // what the value would gain if unknown states were the best ones
} Judgement;

// The doubly robust estimate: V = guess + Σ visits(s,a) (mean of r + γ guess(s') - guess(s,a)).
// Returns one for each start, which the caller frees.
Judgement *judge(const Hearing *hearing, const Starts *starts);
