// Products of dense matrices, stored by rows.
#pragma once

#include <stddef.h>

// C += A B, where A is `rows` by `inner` and B is `inner` by `columns`. A stride is the distance
// between a matrix's rows.
typedef struct {
    size_t rows, inner, columns;
    const void *a, *b;
    void *c;
    size_t a_stride, b_stride, c_stride;
} Product;

// For doubles, and for Wide numbers. Large products are shared among threads.
void product_add(const Product *product);
void product_add_wide(const Product *product);
