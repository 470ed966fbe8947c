#include "chain/dense.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "chain/lanes.h"
#include "chain/wide.h"

#include <blis.h>

// Below SMALL_PRODUCT multiplications, a call to BLIS costs more than it saves.
enum { SMALL_PRODUCT = 8000, TILE_ROWS = 96, WIDE_TILE_ROWS = 16 };

WIDEST_REGISTERS static void multiply_small(const Product *product) {
    const double *b = product->b;
    size_t inner = product->inner, columns = product->columns, stride = product->b_stride;
    for (size_t i = 0; i < product->rows; i++) {
        const double *a = (const double *)product->a + i * product->a_stride;
        double *c = (double *)product->c + i * product->c_stride;
        size_t j = 0;
        for (; j + PACK <= columns; j += PACK) {
            Lanes sum = *(Lanes *)(c + j);
            for (size_t k = 0; k < inner; k++)
                sum += a[k] * *(const Lanes *)(b + k * stride + j);
            *(Lanes *)(c + j) = sum;
        }
        for (; j < columns; j++) {
            double sum = c[j];
            for (size_t k = 0; k < inner; k++)
                sum += a[k] * b[k * stride + j];
            c[j] = sum;
        }
    }
}

static void multiply_tile(void *context, size_t tile, size_t worker) {
    (void)worker;
    const Product *p = context;
    size_t row = tile * TILE_ROWS;
    double one = 1;
    unsigned mode = flush_subnormals();
    bli_dgemm(BLIS_NO_TRANSPOSE, BLIS_NO_TRANSPOSE, MIN(p->rows - row, TILE_ROWS), p->columns,
              p->inner, &one, (double *)p->a + row * p->a_stride, p->a_stride, 1, (double *)p->b,
              p->b_stride, 1, &one, (double *)p->c + row * p->c_stride, p->c_stride, 1);
    restore_subnormals(mode);
}

void dense_multiply_add(const Product *product) {
    if (product->rows * product->inner * product->columns < SMALL_PRODUCT)
        multiply_small(product);
    else
        parallel_for((product->rows + TILE_ROWS - 1) / TILE_ROWS, multiply_tile, (void *)product);
}

static void multiply_wide_tile(void *context, size_t tile, size_t worker) {
    (void)worker;
    const Product *p = context;
    for (size_t i = tile * WIDE_TILE_ROWS; i < MIN(p->rows, (tile + 1) * WIDE_TILE_ROWS); i++) {
        Wide *c = (Wide *)p->c + i * p->c_stride;
        for (size_t k = 0; k < p->inner; k++) {
            Wide a = ((const Wide *)p->a)[i * p->a_stride + k];
            const Wide *b = (const Wide *)p->b + k * p->b_stride;
            for (size_t j = 0; a.digits != 0 && j < p->columns; j++)
                c[j] = wide_add(c[j], wide_multiply(a, b[j]));
        }
    }
}

void dense_multiply_add_wide(const Product *product) {
    size_t tiles = (product->rows + WIDE_TILE_ROWS - 1) / WIDE_TILE_ROWS;
    parallel_for(tiles, multiply_wide_tile, (void *)product);
}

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
