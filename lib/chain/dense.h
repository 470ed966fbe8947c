// Products of dense matrices, stored by rows.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// C += A B, where A is `rows` by `inner` and B is `inner` by `columns`. A stride is the distance
// between a matrix's rows.
typedef struct {
    size_t rows, inner, columns;
    const void *a, *b;
    void *c;
    size_t a_stride, b_stride, c_stride;
} Product;

// For doubles, and for Wide numbers. Large products are shared among threads, in fixed tiles.
void dense_multiply_add(const Product *product);
void dense_multiply_add_wide(const Product *product);

// y += weight * x, the sum of x * y, and the sum of x.
void dense_add_weighted(double *y, double weight, const double *x, size_t count);
double dense_dot(const double *x, const double *y, size_t count);
double dense_sum(const double *x, size_t count);

bool is_all_zero(const double *x, size_t count);
