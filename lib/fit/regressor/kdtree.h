// A k-d tree, to find the points nearest to another.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Stretches a box to hold the point.
void widen_range(float *low, float *high, const float *point, size_t dimension);

// An order of the points in which each half, and each half of a half, is compact in space: the
// halves lie on either side of the median of the input that spreads most. The caller frees it.
uint32_t *kd_order(const float *points, size_t count, size_t dimension);

// It depends on the points and their order alone, which should be kd_order's.
typedef struct KdTree KdTree;

KdTree *kd_build(const float *points, size_t count, size_t dimension);
void kd_free(KdTree *tree);

enum { MOST_WANTED = 1001 };

typedef struct {
    float distance; // squared
    uint32_t point;
} Neighbour;

// Fills `nearest`, nearest first; `wanted` is at most the count of points. The search gives up
// after a fixed number of leaves, so in many dimensions some are only nearly the nearest.
void kd_search(const KdTree *tree, const float *query, size_t wanted, Neighbour *nearest);
