// With G a sweep and u the result of the first, x = u + G u + G^2 u + ... No term is negative, and
// the terms soon all have one shape, which brackets the sum of those still to come.
#include "chain/iteration.h"

#include "base/memory.h"
#include "base/progress.h"
#include "chain/lanes.h"
#include "chain/solver.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { SWEEPS_PER_CHECK = 4, SWEEPS_PER_FORECAST = 24, LOOK_AHEAD = 24 };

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
    bool too_early = (double)watch->sweeps < watch->most_sweeps / 20 || (gap > 1 && fall > 0.5);
    return too_early || fall * left > log(gap / GOAL) * SWEEPS_PER_FORECAST;
}

static long double leaving(const Chain *chain, uint32_t node) {
    long double sum = chain->exit[node];
    for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++)
        sum += chain->probability[edge];
    return sum;
}

// The term for b, the term for the exits, and the chance of not having left, swept together.
enum { TERM, EXITING, STAYING };

// Adds each node's old term to `sum`, and replaces it. `b` is for the first sweep.
VECTORISED static void sweep_values(const Chain *chain, const double *b, Lanes *terms,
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
static bool iterate_values(const Chain *chain, double *x, double most_sweeps) {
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
    for (uint32_t node = 0; gap <= GOAL && node < chain->count; node++)
        x[node] = sum[node] + (low + high) / 2 * terms[node][STAYING];
    free(memory);
    free(sum);
    return gap <= GOAL;
}

// The bracket for visits rests on 1 - ratio, a difference, so these carry extra digits.
typedef struct {
    const Chain *chain;
    Reversed reversed;
    long double *term, *sum, *leaving;
    long double low, high; // ratios of new terms to old, in the last sweep
} Visits;

static void sweep_visits(Visits *visits, const double *b) {
    const Reversed *reversed = &visits->reversed;
    visits->low = INFINITY, visits->high = 0;
    for (uint32_t node = 0; node < visits->chain->count; node++) {
        long double total = b ? b[node] : 0;
        for (uint32_t at = reversed->first[node]; at < reversed->first[node + 1]; at++)
            total +=
                visits->chain->probability[reversed->edge[at]] * visits->term[reversed->source[at]];
        total /= visits->leaving[node];
        long double old = visits->term[node];
        if (total < visits->low * old)
            visits->low = total / old;
        if (total > visits->high * old)
            visits->high = total / old;
        visits->sum[node] += old;
        visits->term[node] = total;
    }
}

// If a sweep multiplies every term by between low and high, then so does each later one, and the
// terms to come sum to between term / (1 - low) and term / (1 - high).
static bool iterate_visits(const Chain *chain, double *x, double most_sweeps) {
    uint32_t count = chain->count;
    Visits visits = {.chain = chain,
                     .reversed = graph_reverse(chain_graph(chain)),
                     .term = NEW(long double, count),
                     .sum = NEW(long double, count),
                     .leaving = NEW(long double, count)};
    for (uint32_t node = 0; node < count; node++)
        visits.leaving[node] = leaving(chain, node);
    sweep_visits(&visits, x);
    Watch watch = {most_sweeps, 0, INFINITY};
    long double least, most;
    double gap;
    do {
        for (int i = 0; i < SWEEPS_PER_CHECK; i++)
            sweep_visits(&visits, NULL);
        least = 1 / (1 - visits.low + LDBL_EPSILON), most = 1 / (1 - visits.high - LDBL_EPSILON);
        gap = most > 0 ? 0 : INFINITY;
        for (uint32_t node = 0; node < count; node++) {
            long double term = visits.term[node];
            double width = (double)((most - least) * term / (visits.sum[node] + least * term));
            gap = width >= 0 ? MAX(gap, width / 8) : INFINITY;
        }
    } while (worth_going_on(&watch, gap));
    for (uint32_t node = 0; gap <= GOAL && node < count; node++)
        x[node] = (double)(visits.sum[node] + (least + most) / 2 * visits.term[node]);
    reversed_free(&visits.reversed);
    free(visits.term);
    free(visits.sum);
    free(visits.leaving);
    return gap <= GOAL;
}

// The brackets need one sign, so gains and losses are summed apart.
bool iterate(const Chain *chain, double *x, bool transposed, double most_sweeps) {
    double *part = NEW(double, chain->count), *total = NEW(double, chain->count);
    bool solved = true;
    for (int sign = 1; solved && sign >= -1; sign -= 2) {
        bool any = false;
        for (uint32_t node = 0; node < chain->count; node++) {
            part[node] = MAX(sign * x[node], 0);
            any |= part[node] > 0;
        }
        if (any)
            solved = (transposed ? iterate_visits : iterate_values)(chain, part, most_sweeps);
        for (uint32_t node = 0; node < chain->count; node++)
            total[node] += sign * part[node];
    }
    if (solved)
        memcpy(x, total, chain->count * sizeof *x);
    free(part);
    free(total);
    return solved;
}
