// Numbers of about 32 digits, each held as the unevaluated sum of two doubles (Dekker, 1971).
#pragma once

#include <math.h>

typedef struct {
    double high, low;
} Wide;

static inline Wide wide_of(double value) {
    return (Wide){value, 0};
}

static inline Wide exact_sum(double a, double b) {
    double sum = a + b, part_of_b = sum - a;
    return (Wide){sum, (a - (sum - part_of_b)) + (b - part_of_b)};
}

// Needs |high| >= |low|.
static inline Wide wide_normal(double high, double low) {
    double sum = high + low;
    return (Wide){sum, low - (sum - high)};
}

static inline Wide wide_add(Wide a, Wide b) {
    Wide sum = exact_sum(a.high, b.high);
    return wide_normal(sum.high, sum.low + (a.low + b.low));
}

static inline Wide wide_subtract(Wide a, Wide b) {
    return wide_add(a, (Wide){-b.high, -b.low});
}

static inline Wide wide_multiply(Wide a, Wide b) {
    double product = a.high * b.high;
    return wide_normal(product, fma(a.high, b.high, -product) + (a.high * b.low + a.low * b.high));
}

static inline Wide wide_divide(Wide a, Wide b) {
    double quotient = a.high / b.high;
    Wide remainder = wide_subtract(a, wide_multiply(b, wide_of(quotient)));
    return wide_normal(quotient, remainder.high / b.high);
}
