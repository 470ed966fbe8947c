// With G a Gauss-Seidel sweep and u the result of the first, x = u + G u + G^2 u + ... No term is
// negative, and the terms soon all have one shape, which brackets the sum of those still to come.
#include "chain/solve/iteration.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "chain/solve/solver.h"

#include <math.h>

enum { SWEEPS_PER_CHECK = 4, SWEEPS_PER_FORECAST = 16, LOOK_AHEAD = 48 };

// The rest of SOLVER_ERROR is for rounding.
#define GOAL (SOLVER_ERROR / 10)

typedef struct {
    double most_sweeps;
    size_t sweeps;
    double earlier_gap;
} Watch;

// Whether to go on, given the relative width of the bracket and how fast that has been falling.
static bool worth_going_on(Watch *watch, double gap) {
    watch->sweeps += SWEEPS_PER_CHECK;
    progress_report((Progress){"iterating", "sweeps", (double)watch->sweeps, 0, gap});
    double left = watch->most_sweeps - (double)watch->sweeps;
    if (gap <= GOAL || left <= 0)
        return false;
    if (watch->sweeps % SWEEPS_PER_FORECAST)
        return true;
    double fall = log(watch->earlier_gap / gap);
    watch->earlier_gap = gap;
    // A bracket that is still wide may fall fast at first, and then ever more slowly.
    double trial = sqrt(watch->most_sweeps);
    bool too_early = (double)watch->sweeps < (gap > 1 && fall > 0.5 ? 2 * trial : trial);
    return too_early || (gap < 1 && fall * left > log(gap / GOAL) * SWEEPS_PER_FORECAST);
}

// The latest term of one series, and the sum of those before it. Each series is swept apart from
// the others, since a sweep is several times quicker if its one array stays in the cache.
typedef struct {
    double *term, *sum;
    size_t sweeps;
} Terms;

// The terms for b, those for the exits, and the chance of not having left. That is 1 less the sum
// for the exits, and is swept only once the subtraction would lose digits.
enum { OWN, EXITING, STAYING, KINDS };

typedef struct {
    const Chain *chain;
    Terms of[KINDS];
    const double *b;
    size_t sweeps; // wanted
} Series;

static Terms terms_new(uint32_t count) {
    return (Terms){NEW(double, count), NEW(double, count), 0};
}

static void terms_free(Terms *terms) {
    free(terms->term);
    free(terms->sum);
}

static void sweep(const Chain *chain, const double *source, Terms *terms) {
    double *term = terms->term;
    for (uint32_t node = chain->count; node--;) {
        double out = chain->exit[node], total = source ? source[node] : 0;
        for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++) {
            __builtin_prefetch(&term[chain->next[MAX(edge, LOOK_AHEAD) - LOOK_AHEAD]]);
            total += chain->probability[edge] * term[chain->next[edge]];
            out += chain->probability[edge];
        }
        terms->sum[node] += term[node];
        term[node] = total / out;
    }
    terms->sweeps++;
}

static void catch_up(void *context, size_t kind, size_t worker) {
    (void)worker;
    Series *series = context;
    Terms *terms = &series->of[kind];
    const double *source = kind == OWN ? series->b : series->chain->exit;
    while (terms->term && terms->sweeps < series->sweeps)
        sweep(series->chain, terms->sweeps ? NULL : source, terms);
}

static void keep_staying_exact(Series *series) {
    const Terms *exiting = &series->of[EXITING];
    Terms *staying = &series->of[STAYING];
    uint32_t count = series->chain->count, node = 0;
    while (!staying->term && node < count && exiting->sum[node] < 0.99)
        node++;
    if (staying->term || node == count)
        return;
    *staying = terms_new(count);
    for (node = 0; node < count; node++)
        staying->term[node] = 1;
    for (staying->sweeps = 1; staying->sweeps < exiting->sweeps;)
        sweep(series->chain, NULL, staying);
}

static inline double staying_at(const Series *series, uint32_t node) {
    const double *swept = series->of[STAYING].term;
    return swept ? swept[node] : 1 - series->of[EXITING].sum[node];
}

// The terms for the exits that are still to come sum to STAYING. So if
//     low EXITING <= OWN <= high EXITING
// at every node, then those for b sum to between low STAYING and high STAYING. Returns the largest
// relative width of that bracket.
static double bracket(const Series *series, double *middle) {
    const Terms *own = &series->of[OWN];
    double low = INFINITY, high = 0, gap = 0;
    for (uint32_t node = 0; node < series->chain->count; node++) {
        double ratio = own->term[node] / series->of[EXITING].term[node]; // 0 / 0 bounds nothing
        low = ratio < low ? ratio : low;
        high = ratio > high ? ratio : high;
    }
    for (uint32_t node = 0; node < series->chain->count; node++) {
        double staying = staying_at(series, node);
        double width = (high - low) * staying / (own->sum[node] + low * staying);
        gap = width >= 0 ? MAX(gap, width) : INFINITY;
    }
    *middle = (low + high) / 2;
    return gap;
}

static bool solve(void *shared, double *x, double most_sweeps) {
    Series *series = shared;
    series->of[OWN] = terms_new(series->chain->count);
    series->b = x;
    Watch watch = {most_sweeps, 0, INFINITY};
    double middle, gap;
    do {
        series->sweeps = 1 + watch.sweeps + SWEEPS_PER_CHECK;
        parallel_for(KINDS, catch_up, series);
        keep_staying_exact(series);
        gap = bracket(series, &middle);
    } while (worth_going_on(&watch, gap));
    for (uint32_t node = 0; node < series->chain->count; node++)
        x[node] = series->of[OWN].sum[node] + middle * staying_at(series, node);
    terms_free(&series->of[OWN]);
    return gap <= GOAL;
}

static void *open_series(const Chain *chain, bool transposed) {
    if (transposed)
        return NULL;
    Series series = {chain, .of[EXITING] = terms_new(chain->count)};
    return COPY(&series, 1);
}

static void close_series(void *shared) {
    Series *series = shared;
    terms_free(&series->of[EXITING]);
    terms_free(&series->of[STAYING]);
    free(series);
}

const Iteration series_iteration = {open_series, solve, close_series};
