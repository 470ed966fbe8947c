// The mean and variance of weighted values, in one pass and right to the last digit or so.
#pragma once

#include "base/hints.h"
#include "base/memory.h"
#include "base/precise.h"

#include <stdbool.h>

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

// Leaves the rounding errors to gather in the low part, so that no addition waits long for the
// last.
INLINED void gather(Precise *total, Precise term) {
    Precise sum = exact_sum(total->high, term.high);
    *total = (Precise){sum.high, total->low + (sum.low + term.low)};
}

// Needs a weight above 0. If all weights are small whole numbers, `is_count` may say so.
INLINED void moments_add(Moments *moments, double value, double weight, bool is_count) {
    if (moments->weight.high == 0)
        moments->origin = moments->least = moments->most = value;
    moments->least = MIN(moments->least, value);
    moments->most = MAX(moments->most, value);
    if (is_count)
        moments->weight.high += weight;
    else
        gather(&moments->weight, precise_of(weight));
    Precise distance = exact_sum(value, -moments->origin);
    Precise weighted = weight == 1 ? distance : precise_product(distance, precise_of(weight));
    gather(&moments->sum, weighted);
    gather(&moments->squares, precise_product(weighted, distance));
}

// Call before reading the sums, and every million values or so, lest the low parts grow.
void moments_settle(Moments *moments);

// NaN stands for what is undefined.
typedef struct {
    double mean, variance;
    double size; // of an unweighted sample that is as precise; infinite for a distribution
} Estimate;

// `squared_weights` is their sum, which only relative weights need.
Estimate moments_estimate(const Moments *moments, Weighting weighting, double squared_weights);
