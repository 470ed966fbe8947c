// Van der Vorst's BiCGSTAB, for y = r + G y. It proves nothing, so its caller must judge the
// result.
#pragma once

#include <stddef.h>

typedef struct {
    size_t count;
    void (*apply)(void *context, double *x); // x = G x
    void *context;
} Operator;

// Tries to cut the residual to `gain` of its length, and gives up if that stalls or would apply G
// over `most` times. Replaces r by y, and returns the share of the length that is left, or NaN.
double bicgstab(Operator g, double *r, double gain, double most);
