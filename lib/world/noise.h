// Pairs of independent normal numbers, for eight lanes at once.
#pragma once

#include "base/random.h"
#include "world/pack.h"

enum { NOISE_LANES = 8 };
typedef float Floats __attribute__((vector_size(4 * NOISE_LANES)));
typedef int32_t Words __attribute__((vector_size(4 * NOISE_LANES)));

// With u = 2^e m and m near 1, ln u = e ln 2 + 2 atanh((m - 1) / (m + 1)).
INLINED Floats floats_log(Floats u) {
    const int32_t root_half = 0x3F3504F3;
    Words shifted = (Words)u - root_half;
    Floats m = (Floats)((shifted & 0x7FFFFF) + root_half), s = (m - 1) / (m + 1), z = s * s;
    return __builtin_convertvector(shifted >> 23, Floats) * (float)M_LN2 +
           s * (2 + z * (2.0F / 3 + z * (2.0F / 5 + z * (2.0F / 7))));
}

// Box and Muller's sqrt(-2 ln u) (cos a, sin a), to seven digits and out to 6.5 deviations. The
// angle is drawn within a quarter turn, and then mirrored at random into the other three.
INLINED void draw_normals(Random *lanes, float *x, float *y) {
    uint64_t drawn[NOISE_LANES];
    for (int i = 0; i < NOISE_LANES; i++)
        drawn[i] = random_bits(&lanes[i]);
    Words first = (Words)(PackMask){drawn[0], drawn[1], drawn[2], drawn[3]};
    Words second = (Words)(PackMask){drawn[4], drawn[5], drawn[6], drawn[7]};
    Words low = __builtin_shufflevector(first, second, 0, 2, 4, 6, 8, 10, 12, 14);
    Words high = __builtin_shufflevector(first, second, 1, 3, 5, 7, 9, 11, 13, 15);

    Floats u = (__builtin_convertvector(high & INT32_MAX, Floats) + 0.5F) * 0x1p-31F;
    Floats radius = -2 * floats_log(u);
    for (int i = 0; i < NOISE_LANES; i++)
        radius[i] = __builtin_sqrtf(radius[i]);
    radius = (Floats)((Words)radius ^ (high & INT32_MIN));

    Floats a = __builtin_convertvector(low, Floats) * (float)(M_PI_4 * 0x1p-31), z = a * a;
    Words sine = (Words)(a + a * z * (-1.0F / 6 + z * (1.0F / 120 + z * (-1.0F / 5040))));
    Words cosine =
        (Words)(1 + z * (-0.5F + z * (1.0F / 24 + z * (-1.0F / 720 + z * (1.0F / 40320)))));
    Words exchange = (sine ^ cosine) & -(low & 1);
    Floats xs = radius * (Floats)(cosine ^ exchange), ys = radius * (Floats)(sine ^ exchange);
    memcpy(x, &xs, sizeof xs);
    memcpy(y, &ys, sizeof ys);
}
