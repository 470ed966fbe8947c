// With G a Gauss-Seidel sweep and u the result of the first, x = u + G u + G^2 u + ... No term is
// negative, and the terms soon all have one shape, which brackets the sum of those still to come.
#include "chain/solve/iteration.h"

#include "base/memory.h"
#include "base/progress.h"
#include "chain/lanes.h"
#include "chain/solve/solver.h"

#include <math.h>

enum { SWEEPS_PER_CHECK = 4, SWEEPS_PER_FORECAST = 16, LOOK_AHEAD = 24 };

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
    bool too_early = (double)watch->sweeps < sqrt(watch->most_sweeps) || (gap > 1 && fall > 0.5);
    return too_early || fall * left > log(gap / GOAL) * SWEEPS_PER_FORECAST;
}

// The term for b, the term for the exits, and the chance of not having left, swept together.
enum { TERM, EXITING, STAYING };

// Adds each node's old term to `sum`, and replaces it. `b` is for the first sweep.
WIDEST_REGISTERS static void sweep_values(const Chain *chain, const double *b, Lanes *terms,
                                          double *sum) {
    for (uint32_t node = chain->count; node--;) {
        double out = chain->exit[node];
        Lanes total = {b ? b[node] : 0, b ? out : 0};
        for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++) {
            __builtin_prefetch(&terms[chain->next[MAX(edge, LOOK_AHEAD) - LOOK_AHEAD]]);
            total += chain->probability[edge] * terms[chain->next[edge]];
            out += chain->probability[edge];
        }
        sum[node] += terms[node][TERM];
        terms[node] = total / out;
    }
}

// The terms for the exits that are still to come sum to STAYING. So if
//     low EXITING <= TERM <= high EXITING
// at every node, then those for b sum to between low STAYING and high STAYING.
bool iterate_series(const Chain *chain, double *x, bool transposed, double most_sweeps) {
    if (transposed)
        return false;
    char *memory = NEW(char, ((size_t)chain->count + 1) * sizeof(Lanes));
    Lanes *terms = (Lanes *)(memory + -(uintptr_t)memory % sizeof(Lanes)); // one cache line each
    double *sum = NEW(double, chain->count), low, high, gap;
    sweep_values(chain, x, terms, sum);
    for (uint32_t node = 0; node < chain->count; node++)
        terms[node][STAYING] = 1;
    Watch watch = {most_sweeps, 0, INFINITY};
    do {
        for (int i = 0; i < SWEEPS_PER_CHECK; i++)
            sweep_values(chain, NULL, terms, sum);
        low = INFINITY, high = gap = 0;
        for (uint32_t node = 0; node < chain->count; node++) {
            double ratio = terms[node][TERM] / terms[node][EXITING]; // 0 / 0 bounds nothing
            low = ratio < low ? ratio : low;
            high = ratio > high ? ratio : high;
        }
        for (uint32_t node = 0; node < chain->count; node++) {
            double staying = terms[node][STAYING];
            double width = (high - low) * staying / (sum[node] + low * staying);
            gap = width >= 0 ? MAX(gap, width) : INFINITY;
        }
    } while (worth_going_on(&watch, gap));
    for (uint32_t node = 0; node < chain->count; node++)
        x[node] = sum[node] + (low + high) / 2 * terms[node][STAYING];
    free(memory);
    free(sum);
    return gap <= GOAL;
}
