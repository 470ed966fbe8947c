#include "chain/dense.h"

#include "base/memory.h"
#include "chain/lanes.h"

WIDEST_REGISTERS static void add_weighted(double *y, double weight, const double *x, size_t count) {
    size_t i = 0;
    for (; i + PACK <= count; i += PACK)
        *(Lanes *)(y + i) += weight * *(const Lanes *)(x + i);
    for (; i < count; i++)
        y[i] += weight * x[i];
}

// Sums run in four parts, so that each addition need not wait for the one before. `y` moves on by
// `stride`, 0 or 1, for each entry.
INLINED double sum_products(const double *x, const double *y, size_t stride, size_t count) {
    Lanes sums[4] = {0};
    size_t i = 0;
    while (i + COUNT_OF(sums) * PACK <= count)
#pragma GCC unroll 4
        for (size_t k = 0; k < COUNT_OF(sums); k++, i += PACK)
            sums[k] += *(const Lanes *)(x + i) * *(const Lanes *)(y + i * stride);
    for (; i + PACK <= count; i += PACK)
        sums[0] += *(const Lanes *)(x + i) * *(const Lanes *)(y + i * stride);
    Lanes all = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    double sum = (all[0] + all[1]) + (all[2] + all[3]);
    for (; i < count; i++)
        sum += x[i] * y[i * stride];
    return sum;
}

WIDEST_REGISTERS static double dot(const double *x, const double *y, size_t count) {
    return sum_products(x, y, 1, count);
}

WIDEST_REGISTERS static double total(const double *x, size_t count) {
    static const double ones[PACK] = {1, 1, 1, 1};
    return sum_products(x, ones, 0, count);
}

void dense_add_weighted(double *y, double weight, const double *x, size_t count) {
    add_weighted(y, weight, x, count);
}

double dense_dot(const double *x, const double *y, size_t count) {
    return dot(x, y, count);
}

double dense_sum(const double *x, size_t count) {
    return total(x, count);
}

bool is_all_zero(const double *x, size_t count) {
    while (count && x[count - 1] == 0)
        count--;
    return count == 0;
}
