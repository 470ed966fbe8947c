// BiCGSTAB finds corrections, and a residual r = b - A x of 32 digits judges them, for A = I - P.
// No entry of A's inverse is negative. So once some t is shown to have A t >= 1/2 everywhere,
//     |error of x| <= 2 max|r| t
#include "base/memory.h"
#include "base/precise.h"
#include "base/progress.h"
#include "chain/dense.h"
#include "chain/solve/iteration.h"
#include "chain/solve/solver.h"

#include <string.h>

enum { MOST_ROUNDS = 12, PATIENCE = 100 };

// The most that one round tries to cut its residual by.
#define GAIN_PER_ROUND 1e-8

// Row i of A is diagonal[i] x(i) less the sum of weight[e] x(rows.next[e]).
typedef struct {
    Graph rows;
    const double *weight;
    Precise *diagonal;
    double *reciprocal; // of the diagonal
    double sweeps, most_sweeps;
} System;

static inline void relax(const System *system, uint32_t node, const double *source, double *x) {
    double sum = source ? source[node] : 0;
    for (uint32_t edge = system->rows.first[node]; edge < system->rows.first[node + 1]; edge++)
        sum += system->weight[edge] * x[system->rows.next[edge]];
    x[node] = sum * system->reciprocal[node];
}

// Gauss-Seidel, there and back. Without a source this is x = G x.
static void sweep_twice(System *system, const double *source, double *x) {
    for (uint32_t node = 0; node < system->rows.count; node++)
        relax(system, node, source, x);
    for (uint32_t node = system->rows.count; node--;)
        relax(system, node, source, x);
    system->sweeps += 2;
}

// y = (I - G) x, the preconditioned matrix.
static void apply(System *system, const double *x, double *y) {
    memcpy(y, x, system->rows.count * sizeof *y);
    sweep_twice(system, NULL, y);
    for (uint32_t node = 0; node < system->rows.count; node++)
        y[node] = x[node] - y[node];
}

// Adds to x roughly the solution of A y = `source`, by van der Vorst's method and in his letters.
// Returns false if that stalls or runs out of sweeps.
static bool correct(System *system, const double *source, double gain, Precise *x) {
    size_t n = system->rows.count;
    double *y = NEW(double, 6 * n), *r = y + n, *shadow = r + n, *p = shadow + n, *v = p + n;
    double *t = v + n;
    sweep_twice(system, source, r);
    memcpy(shadow, r, n * sizeof *r);
    memcpy(p, r, n * sizeof *r);
    double rho = dense_dot(r, r, n), first = rho, size = rho, best = rho;
    for (size_t i = 0, improved = 0; size > gain * gain * first && i < PATIENCE + 3 * improved &&
                                     system->sweeps < system->most_sweeps;
         i++) {
        apply(system, p, v);
        double alpha = rho / dense_dot(shadow, v, n);
        dense_add_weighted(r, -alpha, v, n);
        dense_add_weighted(y, alpha, p, n);
        apply(system, r, t);
        double length = dense_dot(t, t, n), omega = length > 0 ? dense_dot(t, r, n) / length : 0;
        dense_add_weighted(y, omega, r, n);
        dense_add_weighted(r, -omega, t, n);
        double next_rho = dense_dot(shadow, r, n), beta = next_rho / rho * alpha / omega;
        for (size_t node = 0; node < n; node++)
            p[node] = r[node] + beta * (p[node] - omega * v[node]);
        rho = next_rho;
        size = dense_dot(r, r, n);
        if (size < best)
            best = size, improved = i;
        progress_report((Progress){"iterating", "sweeps", system->sweeps, 0, sqrt(size / first)});
    }
    for (size_t node = 0; node < n; node++)
        x[node] = precise_add(x[node], precise_of(y[node]));
    free(y);
    return size <= fmax(gain * gain, 1e-4) * first;
}

// Returns a bound on its largest entry, which allows for the rounding in it. A null b is all ones.
static double find_residual(const System *system, const double *b, const Precise *x, double *r) {
    double largest = 0;
    for (uint32_t node = 0; node < system->rows.count; node++) {
        uint32_t begin = system->rows.first[node], end = system->rows.first[node + 1];
        Precise out = precise_multiply(system->diagonal[node], x[node]);
        Precise in = precise_of(b ? b[node] : 1);
        for (uint32_t edge = begin; edge < end; edge++)
            in = precise_add(
                in, precise_multiply(precise_of(system->weight[edge]), x[system->rows.next[edge]]));
        r[node] = precise_subtract(in, out).high;
        double bound = fabs(r[node]) + 0x1p-102 * (end - begin + 2) * fabs(out.high);
        largest = isnan(bound) ? INFINITY : MAX(largest, bound);
    }
    return largest;
}

// The residual that would prove x right; or without `stay`, that x can serve as t.
static double residual_wanted(uint32_t count, const Precise *x, const Precise *stay) {
    double wanted = stay ? INFINITY : 0.5;
    for (uint32_t node = 0; stay && node < count; node++)
        wanted = MIN(wanted, SOLVER_ERROR / 10 * x[node].high / (2 * stay[node].high));
    return wanted;
}

static bool refine(System *system, const double *b, const Precise *stay, Precise *x) {
    double *r = NEW(double, system->rows.count);
    bool proven = false;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        double residual = find_residual(system, b, x, r);
        double wanted = residual_wanted(system->rows.count, x, stay);
        proven = residual <= wanted;
        if (proven || isinf(residual) ||
            !correct(system, r, fmax(GAIN_PER_ROUND, wanted / residual / 1000), x))
            break;
    }
    free(r);
    return proven;
}

bool iterate_krylov(const Chain *chain, double *x, bool transposed, double most_sweeps) {
    uint32_t count = chain->count, edges = transposed ? chain->first[count] : 0;
    Reversed reversed = transposed ? graph_reverse(chain_graph(chain)) : (Reversed){0};
    double *inward = NEW(double, edges);
    for (uint32_t at = 0; at < edges; at++)
        inward[at] = chain->probability[reversed.edge[at]];
    System system = {transposed ? reversed_graph(reversed, count) : chain_graph(chain),
                     transposed ? inward : chain->probability, NEW(Precise, count),
                     NEW(double, count), .most_sweeps = most_sweeps};
    for (uint32_t node = 0; node < count; node++) {
        Precise leaving = precise_of(chain->exit[node]);
        for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++)
            leaving = precise_add(leaving, precise_of(chain->probability[edge]));
        system.diagonal[node] = leaving;
        system.reciprocal[node] = 1 / leaving.high;
    }
    Precise *stay = NEW(Precise, count), *solution = NEW(Precise, count);
    bool proven = refine(&system, NULL, NULL, stay) && refine(&system, x, stay, solution);
    for (uint32_t node = 0; node < count; node++)
        x[node] = solution[node].high;
    reversed_free(&reversed);
    free(inward);
    free(system.diagonal);
    free(system.reciprocal);
    free(stay);
    free(solution);
    return proven;
}
