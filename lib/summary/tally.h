// Values kept with their weights, for exact quantiles. Values that repeat are kept about once.
#pragma once

#include "base/map.h"
#include "summary/moments.h"

typedef struct {
    double value, weight;
} Point;

// Empty when zeroed. The points are in no order, and two may have the same value.
typedef struct {
    Point *points;
    size_t count, capacity;
    struct TallyIndex *index;
} Tally;

typedef struct {
    Tally *tally;
    Point point;
} TallyEntry;

// Takes many at once, to fetch their memory ahead of need.
void tally_add(const TallyEntry *entries, size_t count);
void tally_free(Tally *tally);

// After either of these, which move the points, no more may be added.
void tally_sort(Tally *tally);

// For counts, R's type 7 of the rows that they stand for; else the least x with F(x) >= p.
void tally_quantiles(Tally *tally, Weighting weighting, const double *levels, size_t count,
                     double *quantiles);

// How far a sum or product of many probabilities may miss a level by rounding alone.
#define LEVEL_SLACK 1e-12
