// When printed weights count as summing to 1, or to 100.
#pragma once

#include "base/number.h"

#include <math.h>

// Fractions were not rounded, so they say nothing of how finely the other weights were.
static inline int finer_digit(int finest, int last_digit) {
    return last_digit != EXACT_DIGITS && last_digit < finest ? last_digit : finest;
}

// The total that a first sum suggests: the nearer of 1 and 100, by ratio.
static inline double likely_total(double sum) {
    return sum > 10 ? 100 : 1;
}

// Each row may be off by half a unit of the finest digit; a sum by 1e-6 at least, and 2% at most.
static inline bool sums_to(double total, double sum, size_t rows, int finest_digit) {
    double miss = fabs(sum - total) / total;
    if (miss <= 1e-6)
        return true;
    double unit = total == 1 && finest_digit == 0 ? 0 : pow(10, finest_digit) / total;
    return miss <= fmin((double)rows * unit / 2, 0.02) * (1 + 1e-9);
}
