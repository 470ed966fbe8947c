// Numbers with a double's precision and no practical limit on their range. A stiff chain's answer
// can be the ratio of two chances that are each far below 1e-308.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

// digits * 2^(512 * scale), with |digits| from 2^-256 to 2^256 unless it is 0, infinite or NaN.
// Zero when zeroed.
typedef struct {
    double digits;
    int64_t scale;
} Wide;

Wide wide_rescale(double digits, int64_t scale);
Wide wide_add_unlike(Wide a, Wide b);

static inline Wide wide_scaled(double digits, int64_t scale) {
    if (fabs(digits) >= 0x1p-256 && fabs(digits) <= 0x1p256)
        return (Wide){digits, scale};
    return digits == 0 ? (Wide){0, 0} : wide_rescale(digits, scale);
}

static inline Wide wide_of(double number) {
    return wide_scaled(number, 0);
}

// The nearest double, which may be 0 or infinite.
static inline double narrow(Wide a) {
    return a.scale ? ldexp(a.digits, 512 * (int)fmax(-4, fmin(4, (double)a.scale))) : a.digits;
}

static inline Wide wide_add(Wide a, Wide b) {
    return a.scale == b.scale ? wide_scaled(a.digits + b.digits, a.scale) : wide_add_unlike(a, b);
}

static inline Wide wide_subtract(Wide a, Wide b) {
    return wide_add(a, (Wide){-b.digits, b.scale});
}

static inline Wide wide_multiply(Wide a, Wide b) {
    return wide_scaled(a.digits * b.digits, a.scale + b.scale);
}

static inline Wide wide_divide(Wide a, Wide b) {
    return wide_scaled(a.digits / b.digits, a.scale - b.scale);
}

// sum + weight * a
static inline Wide wide_add_weighted(Wide sum, double weight, Wide a) {
    return wide_add(sum, wide_multiply(wide_of(weight), a));
}

static inline Wide wide_abs(Wide a) {
    return (Wide){fabs(a.digits), a.scale};
}

static inline bool wide_less(Wide a, Wide b) {
    return wide_subtract(a, b).digits < 0;
}

Wide wide_sqrt(Wide a);

// Returns m, from 1 to 10 in size, such that a = m * 10^power. `a` must be finite and not 0.
double wide_decimal(Wide a, int64_t *power);
