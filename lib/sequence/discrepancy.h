// The star discrepancy: the most by which the share of points in a box [0, b) misses its volume.
#pragma once

#include "sequence/sequence.h"

// The discrepancy lies between the two, which are equal where it is known exactly.
typedef struct {
    double low, high;
} Discrepancy;

// Points are [point * dimension + i], within [0, 1]. Exact in one and two dimensions.
Discrepancy star_discrepancy(const double *points, size_t count, size_t dimension);

// Of a sequence's first points. Refuses more than 10 million points or 100 million coordinates.
Discrepancy sequence_discrepancy(const Sequence *sequence, uint64_t key, uint64_t count);

// The method for three dimensions or more, which works in any.
Discrepancy bracket_discrepancy(const double *points, size_t count, size_t dimension);
