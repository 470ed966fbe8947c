// Pairs of independent normal numbers, for many lanes at once.
#pragma once

#include "base/random.h"

#include <stddef.h>

enum { NOISE_GROUP = 8, MOST_NOISE_GROUPS = 4 };

// One draw from each of groups * NOISE_GROUP streams gives that lane's x and y. They are good to
// seven digits, and reach out to 6.6 deviations.
void draw_normals(Random *streams, size_t groups, float *x, float *y);
