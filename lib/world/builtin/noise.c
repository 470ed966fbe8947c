// Box and Muller's sqrt(-2 ln u) (cos a, sin a), from polynomials that round alike everywhere.
// Each stage is a loop of its own, since one long chain of operations would leave the processor
// idle.
#include "world/builtin/noise.h"

#include "base/pack.h"

typedef float Floats __attribute__((vector_size(4 * NOISE_GROUP)));
typedef int32_t Words __attribute__((vector_size(4 * NOISE_GROUP)));

// With u = 2^e m and m near 1, ln u = e ln 2 + 2 atanh((m - 1) / (m + 1)).
INLINED Floats logarithm(Floats u) {
    const int32_t root_half = 0x3F3504F3;
    Words shifted = (Words)u - root_half;
    Floats m = (Floats)((shifted & 0x7FFFFF) + root_half), s = (m - 1) / (m + 1), z = s * s;
    return __builtin_convertvector(shifted >> 23, Floats) * (float)M_LN2 +
           s * ((2 + z * (2.0F / 3)) + z * z * (2.0F / 5 + z * (2.0F / 7)));
}

// The angle is drawn within a quarter turn. The radius's sign and an exchange of x and y mirror it
// into the other three.
WIDEST_REGISTERS static void transform(const int32_t *radial, const int32_t *angular, size_t groups,
                                       float *x, float *y) {
    Floats logs[MOST_NOISE_GROUPS];
    Words bits, sign;
    for (size_t k = 0; k < groups; k++) {
        memcpy(&bits, radial + k * NOISE_GROUP, sizeof bits);
        logs[k] = logarithm((__builtin_convertvector(bits & INT32_MAX, Floats) + 0.5F) * 0x1p-31F);
    }
    for (size_t k = 0; k < groups; k++) {
        memcpy(&sign, radial + k * NOISE_GROUP, sizeof sign);
        memcpy(&bits, angular + k * NOISE_GROUP, sizeof bits);
        Floats radius = -2 * logs[k];
        for (int i = 0; i < NOISE_GROUP; i++)
            radius[i] = __builtin_sqrtf(radius[i]);
        radius = (Floats)((Words)radius ^ (sign & INT32_MIN));

        Floats a = __builtin_convertvector(bits, Floats) * (float)(M_PI_4 * 0x1p-31), z = a * a;
        Floats sine = a + a * z * (-1.0F / 6 + z * (1.0F / 120 + z * (-1.0F / 5040)));
        Floats cosine = 1 + z * (-0.5F + z * (1.0F / 24 + z * (-1.0F / 720 + z * (1.0F / 40320))));
        Words exchange = ((Words)sine ^ (Words)cosine) & -(bits & 1);
        Floats xs = radius * (Floats)((Words)cosine ^ exchange);
        Floats ys = radius * (Floats)((Words)sine ^ exchange);
        memcpy(x + k * NOISE_GROUP, &xs, sizeof xs);
        memcpy(y + k * NOISE_GROUP, &ys, sizeof ys);
    }
}

void draw_normals(Random *streams, size_t groups, float *x, float *y) {
    int32_t radial[MOST_NOISE_GROUPS * NOISE_GROUP], angular[MOST_NOISE_GROUPS * NOISE_GROUP];
    for (size_t lane = 0; lane < groups * NOISE_GROUP; lane++) {
        uint64_t bits = random_bits(&streams[lane]);
        radial[lane] = (int32_t)(bits >> 32);
        angular[lane] = (int32_t)bits;
    }
    if (groups)
        transform(radial, angular, groups, x, y);
}
