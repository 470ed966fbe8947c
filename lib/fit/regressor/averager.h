// A regressor that predicts by a weighted mean of stored values. Where those terms lie does not
// change from one iteration to the next, so the fit looks them up once.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t (*terms)(const void *model); // per prediction
    const float *(*values)(const void *model);

    // Fills [term * count + point] of `places`, with positions among the values, and of `shares`,
    // with weights that sum to 1. `shares` is null unless `weighted`.
    void (*locate)(const void *model, const float *points, size_t count, uint32_t *places,
                   float *shares);
    bool weighted;

    // How many standard errors to take off a weighted mean; may be null.
    float (*charge)(const void *model);
} Averager;

// The terms of an averager's predictions at some points. Empty when zeroed.
typedef struct {
    uint32_t *places;
    float *shares;
    size_t count, terms;
} Located;

Located located_subset(const Located *all, const uint32_t *points, size_t count);
void located_free(Located *located);

Located averager_locate(const Averager *averager, const void *model, const float *points,
                        size_t count);
void averager_sum(const Averager *averager, const void *model, const Located *located,
                  float *predictions);
