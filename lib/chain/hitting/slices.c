#include "chain/hitting/slices.h"

#include "base/hints.h"
#include "base/memory.h"

#include <string.h>

enum { ROWS_WORTH_A_RUN = 3, ROWS_WORTH_A_SCATTER = 5 };

typedef struct {
    uint32_t rows; // of this slice that have an entry on the diagonal
    uint32_t run;  // from 1, once it has one
} Diagonal;

typedef struct {
    Graph rows;
    const double *weight;
    Diagonal *diagonals; // by column less the row's place in its slice, which may be negative
    Slices made;
    size_t weight_count, weight_capacity, column_count, column_capacity;
    size_t stray_count, stray_capacity;
} Slicer;

// Counts the slice's terms, and numbers its runs.
static void plan_slice(Slicer *slicer, Slice *slice, const uint32_t *first, uint32_t height) {
    const uint32_t *column = slicer->rows.next;
    for (uint32_t row = 0; row < height; row++)
        for (uint32_t edge = first[row]; edge < first[row + 1]; edge++) {
            Diagonal *diagonal = slicer->diagonals + column[edge] - row;
            if (slicer->weight[edge] != 0 && ++diagonal->rows == ROWS_WORTH_A_RUN)
                diagonal->run = ++slice->runs;
        }
    uint32_t left[SLICE] = {0};
    for (uint32_t row = 0; row < height; row++)
        for (uint32_t edge = first[row]; edge < first[row + 1]; edge++)
            left[row] +=
                slicer->weight[edge] != 0 && !(slicer->diagonals + column[edge] - row)->run;
    for (;; slice->scatters++) {
        int longer = 0;
        for (int row = 0; row < SLICE; row++)
            longer += left[row] > slice->scatters;
        if (longer < ROWS_WORTH_A_SCATTER)
            return;
    }
}

static void add_stray(Slicer *slicer, uint32_t row, uint32_t edge) {
    RESERVE(slicer->made.strays, slicer->stray_capacity, slicer->stray_count + 1);
    slicer->made.strays[slicer->stray_count++] =
        (Stray){row, slicer->rows.next[edge], slicer->weight[edge]};
}

static void fill_slice(Slicer *slicer, const Slice *slice, const uint32_t *first, uint32_t height) {
    size_t weight_count = ((size_t)slice->runs + slice->scatters) * SLICE;
    size_t column_count = slice->runs + (size_t)slice->scatters * SLICE;
    RESERVE(slicer->made.weights, slicer->weight_capacity, slice->weights_at + weight_count + 1);
    RESERVE(slicer->made.columns, slicer->column_capacity, slice->columns_at + column_count + 1);
    double *weights = slicer->made.weights + slice->weights_at;
    int32_t *columns = slicer->made.columns + slice->columns_at;
    memset(weights, 0, weight_count * sizeof *weights);
    memset(columns, 0, column_count * sizeof *columns);
    slicer->weight_count += weight_count;
    slicer->column_count += column_count;

    for (uint32_t row = 0; row < height; row++) {
        size_t scatter = 0;
        for (uint32_t edge = first[row]; edge < first[row + 1]; edge++) {
            int32_t column = slicer->rows.next[edge], offset = column - (int32_t)row;
            uint32_t run = slicer->diagonals[offset].run;
            if (run) {
                columns[run - 1] = offset;
                weights[(run - 1) * SLICE + row] += slicer->weight[edge];
            } else if (slicer->weight[edge] != 0 && scatter == slice->scatters) {
                add_stray(slicer, (uint32_t)(first - slicer->rows.first) + row, edge);
            } else if (slicer->weight[edge] != 0) {
                columns[slice->runs + scatter * SLICE + row] = column;
                weights[(slice->runs + scatter++) * SLICE + row] = slicer->weight[edge];
            }
        }
    }
    for (uint32_t row = 0; row < height; row++)
        for (uint32_t edge = first[row]; edge < first[row + 1]; edge++)
            *(slicer->diagonals + slicer->rows.next[edge] - row) = (Diagonal){0};
}

// A regular mesh repeats its weights, and those that are stored once stay in the cache.
static void share_weights(Slicer *slicer, Slice *slice) {
    size_t count = slicer->weight_count - slice->weights_at;
    const double *own = slicer->made.weights + slice->weights_at;
    if (count <= slice->weights_at && memcmp(own - count, own, count * sizeof *own) == 0) {
        slice->weights_at -= count;
        slicer->weight_count -= count;
    }
}

Slices slices_of(Graph rows, const double *weight) {
    Diagonal *diagonals = NEW(Diagonal, (size_t)rows.count + SLICE);
    uint32_t count = (rows.count + SLICE - 1) / SLICE;
    Slicer slicer = {rows, weight, diagonals + SLICE,
                     .made = {count, .slices = NEW(Slice, count + 1)}};
    for (uint32_t i = 0; i < count; i++) {
        Slice *slice = &slicer.made.slices[i];
        uint32_t height = MIN(rows.count - i * SLICE, SLICE);
        plan_slice(&slicer, slice, rows.first + i * SLICE, height);
        fill_slice(&slicer, slice, rows.first + i * SLICE, height);
        share_weights(&slicer, slice);
        size_t work =
            ((size_t)slice->runs + slice->scatters) * SLICE + slicer.stray_count - slice->strays_at;
        slice[1] = (Slice){slicer.weight_count, slicer.column_count, slicer.stray_count,
                           .work_before = slice->work_before + work};
    }
    free(diagonals);
    return slicer.made;
}

void slices_free(Slices *slices) {
    free(slices->slices);
    free(slices->weights);
    free(slices->columns);
    free(slices->strays);
}

size_t slices_work(const Slices *slices, uint32_t begin, uint32_t end) {
    return begin < end ? slices->slices[end].work_before - slices->slices[begin].work_before : 0;
}

WIDEST_REGISTERS static void multiply(const Slices *slices, uint32_t begin, uint32_t end,
                                      const double *x, double *y) {
    const Slice *slice = slices->slices + begin, *last = slices->slices + end;
    const double *weights = slices->weights;
    const int32_t *at = slices->columns + slice->columns_at;
    for (double *out = y + (size_t)begin * SLICE; slice < last; slice++, out += SLICE) {
        const double *weight = weights + slice->weights_at;
        double sums[SLICE] = {0};
        for (uint32_t left = slice->runs; left; left--, weight += SLICE, at++)
            EACH_LANE(row, SLICE)
                sums[row] += weight[row] * (x + *at)[row];
        for (uint32_t left = slice->scatters; left; left--, weight += SLICE, at += SLICE)
            EACH_LANE(row, SLICE)
                sums[row] += weight[row] * x[at[row]];
        EACH_LANE(row, SLICE)
            out[row] = sums[row];
    }
    for (size_t i = slices->slices[begin].strays_at, stop = last->strays_at; i < stop; i++) {
        Stray stray = slices->strays[i];
        y[stray.row] += stray.weight * x[stray.column];
    }
}

void slices_multiply(const Slices *slices, uint32_t begin, uint32_t end, const double *x,
                     double *y) {
    if (begin < end)
        multiply(slices, begin, end, x, y);
}
