// Each round takes the shares of local linear regression, w (1 + z b) where z is a neighbour's
// offset from the centre c and (Cov z + ridge) b = -c, and cuts them off at 0. With no share below
// 0, fitted iteration is still a contraction.
#include "fit/regressor/tilt.h"

#include "fit/regressor/regressor.h"

#include <string.h>

// Saved policies depend on these two, which wander-policy(5) states.
#define RIDGE 0.0025F
enum { MOST_STEPS = 4 };

static inline float dot(const Quad *a, const Quad *b, size_t quads) {
    Quad sum = {0};
    for (size_t q = 0; q < quads; q++)
        sum += a[q] * b[q];
    return quad_sum(sum);
}

// Sets `lift` to z b, by conjugate gradients from the residual -c.
static void solve(const Quad *shares, const Quad *offsets, size_t quads, size_t dimension,
                  float *residual, Quad *lift) {
    float direction[MOST_INPUTS], squares = 0;
    for (size_t i = 0; i < dimension; i++) {
        direction[i] = residual[i];
        squares += residual[i] * residual[i];
    }
    memset(lift, 0, quads * sizeof *lift);
    for (size_t step = 0; step < MIN(dimension, MOST_STEPS) && squares > 1e-8F; step++) {
        Quad along[quads], weighted[quads];
        for (size_t q = 0; q < quads; q++) {
            Quad sum = {0};
            for (size_t i = 0; i < dimension; i++)
                sum += offsets[i * quads + q] * direction[i];
            along[q] = sum;
            weighted[q] = sum * shares[q];
        }
        float curvature = dot(along, weighted, quads), before = squares;
        for (size_t i = 0; i < dimension; i++)
            curvature += RIDGE * direction[i] * direction[i];
        float length = squares / curvature;
        for (size_t q = 0; q < quads; q++)
            lift[q] += along[q] * length;
        squares = 0;
        for (size_t i = 0; i < dimension; i++) {
            residual[i] -=
                length * (dot(offsets + i * quads, weighted, quads) + RIDGE * direction[i]);
            squares += residual[i] * residual[i];
        }
        for (size_t i = 0; i < dimension; i++)
            direction[i] = residual[i] + squares / before * direction[i];
    }
}

void tilt_shares(Quad *shares, Quad *offsets, size_t quads, size_t dimension, size_t rounds) {
    float centre[MOST_INPUTS], residual[MOST_INPUTS];
    memset(centre, 0, dimension * sizeof *centre);
    while (quads > 0 && rounds--) {
        for (size_t i = 0; i < dimension; i++) {
            float moved = dot(offsets + i * quads, shares, quads);
            for (size_t q = 0; q < quads; q++)
                offsets[i * quads + q] -= moved;
            centre[i] += moved;
            residual[i] = -centre[i];
        }
        Quad lift[quads], total = {0};
        solve(shares, offsets, quads, dimension, residual, lift);
        for (size_t q = 0; q < quads; q++)
            total += shares[q] *= quad_max(1 + lift[q], quad_of(0));
        float scale = 1 / quad_sum(total);
        for (size_t q = 0; q < quads; q++)
            shares[q] *= scale;
    }
}
