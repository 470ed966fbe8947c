// Numbers of about 32 digits, each held as the unevaluated sum of two doubles (Dekker, 1971).
#pragma once

#include <math.h>

typedef struct {
    double high, low;
} Precise;

static inline Precise precise_of(double value) {
    return (Precise){value, 0};
}

static inline Precise exact_sum(double a, double b) {
    double sum = a + b, part_of_b = sum - a;
    return (Precise){sum, (a - (sum - part_of_b)) + (b - part_of_b)};
}

// Needs |high| >= |low|.
static inline Precise precise_normal(double high, double low) {
    double sum = high + low;
    return (Precise){sum, low - (sum - high)};
}

static inline Precise precise_add(Precise a, Precise b) {
    Precise sum = exact_sum(a.high, b.high);
    return precise_normal(sum.high, sum.low + (a.low + b.low));
}

static inline Precise precise_subtract(Precise a, Precise b) {
    return precise_add(a, (Precise){-b.high, -b.low});
}

// Its low part may be a few units of the high part's last place, which a sum can bear.
static inline Precise precise_product(Precise a, Precise b) {
    double product = a.high * b.high;
    return (Precise){product, fma(a.high, b.high, -product) + (a.high * b.low + a.low * b.high)};
}

static inline Precise precise_multiply(Precise a, Precise b) {
    Precise product = precise_product(a, b);
    return precise_normal(product.high, product.low);
}

static inline Precise precise_divide(Precise a, Precise b) {
    double quotient = a.high / b.high;
    Precise remainder = precise_subtract(a, precise_multiply(b, precise_of(quotient)));
    return precise_normal(quotient, remainder.high / b.high);
}
