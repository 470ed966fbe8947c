#include "chain/solve/bicgstab.h"

#include "base/memory.h"
#include "chain/dense.h"

#include <math.h>
#include <string.h>

enum { PATIENCE = 100 };

// y = (I - G) x
static void multiply(Operator g, const double *x, double *y) {
    g.apply(g.context, memcpy(y, x, g.count * sizeof *y));
    for (size_t i = 0; i < g.count; i++)
        y[i] = x[i] - y[i];
}

// The letters are those of the paper.
double bicgstab(Operator g, double *r, double gain, double most) {
    size_t n = g.count;
    double *y = NEW(double, 5 * n), *shadow = y + n, *p = shadow + n, *v = p + n, *t = v + n;
    memcpy(shadow, r, n * sizeof *r);
    memcpy(p, r, n * sizeof *r);
    double rho = dense_dot(r, r, n), first = rho, size = rho, best = rho;
    for (size_t i = 0, improved = 0;
         size > gain * gain * first && i < PATIENCE + 3 * improved && 2.0 * (double)i < most; i++) {
        multiply(g, p, v);
        double alpha = rho / dense_dot(shadow, v, n);
        dense_add_weighted(r, -alpha, v, n);
        dense_add_weighted(y, alpha, p, n);
        multiply(g, r, t);
        double length = dense_dot(t, t, n), omega = length > 0 ? dense_dot(t, r, n) / length : 0;
        dense_add_weighted(y, omega, r, n);
        dense_add_weighted(r, -omega, t, n);
        double next_rho = dense_dot(shadow, r, n), beta = next_rho / rho * alpha / omega;
        for (size_t k = 0; k < n; k++)
            p[k] = r[k] + beta * (p[k] - omega * v[k]);
        rho = next_rho;
        size = dense_dot(r, r, n);
        if (size < best)
            best = size, improved = i;
    }
    memcpy(r, y, n * sizeof *r);
    free(y);
    return first == 0 ? 0 : sqrt(size / first);
}
