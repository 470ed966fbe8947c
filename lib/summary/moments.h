// The mean and variance of weighted values, in one pass and right to the last digit or so.
#pragma once

#include "base/memory.h"
#include "base/precise.h"

typedef enum {
    WEIGHTS_COUNT,        // a row stands for that many, as unweighted rows stand for one
    WEIGHTS_RELATIVE,     // a sample whose rows matter unequally
    WEIGHTS_DISTRIBUTION, // no sample, but the law itself
} Weighting;

// Empty when zeroed. With d = x - origin, the sums are of w, w d and w d^2.
typedef struct {
    Precise weight, sum, squares;
    double origin; // the first value, so that a large mean cancels before it is squared
    double least, most;
} Moments;

// Needs a weight above 0.
static inline __attribute__((always_inline)) void moments_add(Moments *moments, double value,
                                                              double weight) {
    if (moments->weight.high == 0)
        moments->origin = moments->least = moments->most = value;
    moments->least = MIN(moments->least, value);
    moments->most = MAX(moments->most, value);
    Precise distance = exact_sum(value, -moments->origin);
    Precise weighted = weight == 1 ? distance : precise_multiply(distance, precise_of(weight));
    moments->weight = precise_add(moments->weight, precise_of(weight));
    moments->sum = precise_add(moments->sum, weighted);
    moments->squares = precise_add(moments->squares, precise_multiply(weighted, distance));
}

// NaN stands for what is undefined.
typedef struct {
    double mean, variance;
    double size; // of an unweighted sample that is as precise; infinite for a distribution
} Estimate;

// `squared_weights` is their sum, which only relative weights need.
Estimate moments_estimate(const Moments *moments, Weighting weighting, double squared_weights);
