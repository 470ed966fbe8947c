// BiCGSTAB finds corrections, and a residual r = b - A x of 32 digits judges them, for A = I - P.
// No entry of A's inverse is negative. So once some t is shown to have A t >= 1/2 everywhere,
//     |error of x| <= 2 max|r| t
// Where there are clusters, x is a level for each, which their own small chain corrects, plus an
// offset for each node. A level cancels exactly within its cluster, however large it is. The
// transposed system has no such luck, and keeps all in its offsets.
#include "base/memory.h"
#include "base/precise.h"
#include "base/progress.h"
#include "chain/solve/bicgstab.h"
#include "chain/solve/clusters.h"
#include "chain/solve/iteration.h"

enum { MOST_ROUNDS = 16 };

// The most that one round tries to cut its residual by.
#define GAIN_PER_ROUND 1e-8
#define GAIN_WITH_CLUSTERS 1e-5

typedef struct {
    Precise *offset, *level;
} Solution;

// Row i of A is diagonal[i] x(i) less the sum of weight[e] x(rows.next[e]).
typedef struct {
    const Chain *chain;
    bool transposed;
    Reversed reversed; // if so
    Graph rows;
    const double *weight;
    Precise *diagonal;
    double *reciprocal; // of the diagonal
    Clusters *clusters; // may be null
    Solution stay;      // t
    bool stay_is_proven;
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

static void apply(void *context, double *x) {
    System *system = context;
    sweep_twice(system, NULL, x);
    progress_report((Progress){"iterating", "sweeps", system->sweeps, 0, 0});
}

// Adds to x roughly the solution of A y = `source`. Returns false if that stalls or runs out of
// sweeps.
static bool correct(System *system, const double *source, double gain, Precise *x) {
    double *y = NEW(double, system->rows.count);
    sweep_twice(system, source, y);
    double left = bicgstab((Operator){system->rows.count, apply, system}, y, gain,
                           (system->most_sweeps - system->sweeps) / 2);
    for (uint32_t node = 0; node < system->rows.count; node++)
        x[node] = precise_add(x[node], precise_of(y[node]));
    free(y);
    return left <= fmax(gain, 0.01);
}

static Solution solution_new(const System *system) {
    return (Solution){NEW(Precise, system->rows.count),
                      NEW(Precise, system->clusters ? system->clusters->chain.count : 0)};
}

static void solution_free(Solution *x) {
    free(x->offset);
    free(x->level);
}

static double value_at(const System *system, Solution x, uint32_t node) {
    if (!system->clusters)
        return x.offset[node].high;
    return precise_add(x.offset[node], x.level[system->clusters->of[node]]).high;
}

// Adds what the levels do to a node's residual. Returns the size of the terms.
static double add_levels(const System *system, const Precise *level, uint32_t node, Precise *sum) {
    const Chain *chain = system->chain;
    const uint32_t *of = system->clusters->of;
    Precise own = level[of[node]], lost = precise_multiply(precise_of(chain->exit[node]), own);
    *sum = precise_subtract(*sum, lost);
    double size = fabs(lost.high);
    for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++)
        if (of[chain->next[edge]] != of[node]) {
            Precise other = level[of[chain->next[edge]]], p = precise_of(chain->probability[edge]);
            *sum = precise_add(*sum, precise_multiply(p, precise_subtract(other, own)));
            size += p.high * (fabs(other.high) + fabs(own.high));
        }
    return size;
}

// Returns a bound on its largest entry, which allows for the rounding in it. A null b is all ones.
static double find_residual(const System *system, const double *b, Solution x, double *r) {
    double largest = 0;
    for (uint32_t node = 0; node < system->rows.count; node++) {
        uint32_t begin = system->rows.first[node], end = system->rows.first[node + 1];
        Precise out = precise_multiply(system->diagonal[node], x.offset[node]);
        Precise in = precise_of(b ? b[node] : 1);
        double size = fabs(out.high) + in.high;
        for (uint32_t edge = begin; edge < end; edge++) {
            Precise term = precise_multiply(precise_of(system->weight[edge]),
                                            x.offset[system->rows.next[edge]]);
            in = precise_add(in, term);
            size += fabs(term.high);
        }
        if (system->clusters && !system->transposed)
            size += add_levels(system, x.level, node, &in);
        r[node] = precise_subtract(in, out).high;
        double bound = fabs(r[node]) + 0x1p-103 * (end - begin + 2) * size;
        largest = isnan(bound) ? INFINITY : MAX(largest, bound);
    }
    return largest;
}

// The residual that would prove x right; or for a null b, that x can serve as t.
static double residual_wanted(const System *system, const double *b, Solution x) {
    double wanted = b ? INFINITY : 0.5;
    for (uint32_t node = 0; b && node < system->rows.count; node++)
        wanted = MIN(wanted, SOLVER_ERROR / 10 * value_at(system, x, node) /
                                 (2 * value_at(system, system->stay, node)));
    return wanted;
}

// Solves the clusters' own chain for what they have of the residual.
static void correct_clusters(const System *system, const double *r, Solution x) {
    const Clusters *clusters = system->clusters;
    double *change = NEW(double, clusters->chain.count);
    for (uint32_t node = 0; node < system->rows.count; node++)
        change[clusters->of[node]] += (system->transposed ? 1 : clusters->share[node]) * r[node];
    if (system->transposed) {
        solver_occupancy(clusters->solver, change);
        for (uint32_t node = 0; node < system->rows.count; node++)
            x.offset[node] = precise_add(
                x.offset[node], precise_of(change[clusters->of[node]] * clusters->share[node]));
    } else {
        solver_values(clusters->solver, change);
        for (uint32_t cluster = 0; cluster < clusters->chain.count; cluster++)
            x.level[cluster] = precise_add(x.level[cluster], precise_of(change[cluster]));
    }
    free(change);
}

static bool refine(System *system, const double *b, Solution x) {
    double *r = NEW(double, system->rows.count);
    bool proven = false;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        double residual = find_residual(system, b, x, r), wanted = residual_wanted(system, b, x);
        proven = residual <= wanted;
        if (proven || isinf(residual))
            break;
        double gain = fmax(GAIN_PER_ROUND, wanted / residual / 100);
        if (system->clusters) {
            correct_clusters(system, r, x);
            find_residual(system, b, x, r);
            gain = GAIN_WITH_CLUSTERS;
        }
        if (!correct(system, r, gain, x.offset))
            break;
    }
    free(r);
    return proven;
}

static bool solve(void *shared, double *x, double most_sweeps) {
    System *system = shared;
    system->sweeps = 0;
    system->most_sweeps = most_sweeps;
    if (!system->stay_is_proven) {
        solution_free(&system->stay);
        system->stay = solution_new(system);
        system->stay_is_proven = refine(system, NULL, system->stay);
    }
    Solution solution = solution_new(system);
    bool proven = system->stay_is_proven && refine(system, x, solution);
    for (uint32_t node = 0; node < system->rows.count; node++)
        x[node] = value_at(system, solution, node);
    solution_free(&solution);
    return proven;
}

static void *open_system(const Chain *chain, bool transposed) {
    uint32_t count = chain->count;
    System system = {chain,
                     transposed,
                     .rows = chain_graph(chain),
                     .weight = chain->probability,
                     .diagonal = NEW(Precise, count),
                     .reciprocal = NEW(double, count)};
    if (transposed) {
        system.reversed = graph_reverse(system.rows, system.weight);
        system.rows = reversed_graph(system.reversed, count);
        system.weight = system.reversed.weight;
    }
    system.clusters = clusters_of(chain);
    for (uint32_t node = 0; node < count; node++) {
        Precise leaving = precise_of(chain->exit[node]);
        for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++)
            leaving = precise_add(leaving, precise_of(chain->probability[edge]));
        system.diagonal[node] = leaving;
        system.reciprocal[node] = 1 / leaving.high;
    }
    return COPY(&system, 1);
}

static void close_system(void *shared) {
    System *system = shared;
    reversed_free(&system->reversed);
    clusters_free(system->clusters);
    solution_free(&system->stay);
    free(system->diagonal);
    free(system->reciprocal);
    free(system);
}

const Iteration krylov_iteration = {open_system, solve, close_system};
