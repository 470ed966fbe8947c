// A sparse matrix laid out for vector instructions, in slices of eight rows. Where the rows of a
// slice read eight neighbouring columns, as they do on a line or a mesh, no index is needed.
#pragma once

#include "chain/graph.h"

enum { SLICE = 8 };

typedef struct {
    size_t weights_at; // slices in a row may share them
    size_t columns_at, strays_at, work_before;
    uint32_t runs, scatters; // terms with one column index, then terms with one for each row
} Slice;

// An entry of a row that is longer than most of its slice.
typedef struct {
    uint32_t row, column;
    double weight;
} Stray;

typedef struct {
    uint32_t count;
    Slice *slices; // and one more, to end the strays
    double *weights;
    int32_t *columns;
    Stray *strays;
} Slices;

// Row i has weight[e] in column rows.next[e]. Weights of 0 are left out.
Slices slices_of(Graph rows, const double *weight);
void slices_free(Slices *slices);

// The multiplications that those slices take.
size_t slices_work(const Slices *slices, uint32_t begin, uint32_t end);

// y = A x for the slices from `begin` to before `end`. `x` must have SLICE zeros at each end,
// beyond a whole number of slices.
void slices_multiply(const Slices *slices, uint32_t begin, uint32_t end, const double *x,
                     double *y);
