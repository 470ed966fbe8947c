// A sparse matrix laid out for vector instructions, in slices of eight rows. Where the rows of a
// slice read eight neighbouring columns, as they do on a line or a mesh, no index is needed.
#pragma once

#include "chain/graph.h"

enum { SLICE = 8 };

typedef struct {
    size_t weights_at; // slices in a row may share them
    size_t columns_at;
    uint32_t runs, scatters; // terms with one column index, then terms with one for each row
} Slice;

typedef struct {
    uint32_t count;
    Slice *slices;
    double *weights;
    int32_t *columns;
    size_t *terms_before; // count + 1
} Slices;

// Row i has weight[e] in column rows.next[e]. Weights of 0 are left out.
Slices slices_of(Graph rows, const double *weight);
void slices_free(Slices *slices);

// y = A x for the slices from `begin` to before `end`. `x` must have SLICE zeros at each end,
// beyond a whole number of slices.
void slices_multiply(const Slices *slices, uint32_t begin, uint32_t end, const double *x,
                     double *y);
