#include "fit/label/noise.h"

// A state's own rows are weighed against this many that are as noisy as the whole log's.
enum { BORROWED_ROWS = 4 };

// Sums of squares, with their degrees of freedom.
typedef struct {
    double within, within_freedom;
    double between, between_freedom;
    double leverage; // E between = σ² between_freedom + τ² leverage
    double total;    // the variance of all the state's rows; 0 if they agree
} Spread;

// Sums are taken about the first target, so that rows which agree leave exactly nothing.
double mean_target(const Slice *slice, double gamma, const double *value, uint32_t pair,
                   double *squares) {
    const Model *model = slice->model;
    double origin = 0, sum = 0, moved = 0, seen = 0;
    for (uint32_t o = model->first_outcome[pair]; o < model->first_outcome[pair + 1]; o++) {
        double count = slice->count[o];
        if (count == 0)
            continue;
        uint32_t next = slice_next(slice, o);
        double target = slice->reward[o] + (next == NONE ? 0 : gamma * value[next]);
        if (seen == 0 && isfinite(target))
            origin = target;
        sum += count * (target - origin);
        moved += count * (target - origin) * (target - origin);
        seen += count;
        if (model->log.reward_spread[o] > 0 && count > 1)
            *squares +=
                model->log.reward_spread[o] * (count - 1) / (model->log.outcome_count[o] - 1);
    }
    double mean = seen > 0 ? sum / seen : 0;
    *squares += MAX(0, moved - sum * mean);
    return origin + mean;
}

static Spread state_spread(const Slice *slice, double gamma, const double *value, uint32_t state,
                           double *squares) {
    Spread spread = {0};
    double rows = 0, mean = 0, pairs = 0, concentration = 0;
    for (uint32_t p = slice->model->first_pair[state]; p < slice->model->first_pair[state + 1];
         p++) {
        double seen = slice->seen[p];
        if (slice->share[p] == 0)
            continue;
        double step = mean_target(slice, gamma, value, p, &squares[p]) - mean;
        if (!isfinite(step) || !isfinite(squares[p])) {
            squares[p] = 0;
            continue;
        }
        spread.within += squares[p];
        spread.within_freedom += fmax(seen - 1, 0);
        spread.between += step * step * seen * rows / (rows + seen);
        rows += seen;
        mean += step * (seen / rows);
        concentration += seen * seen;
        pairs++;
    }
    spread.between_freedom = fmax(pairs - 1, 0);
    spread.leverage = pairs > 1 ? rows - concentration / rows : 0;
    double freedom = spread.within_freedom + spread.between_freedom;
    double total = freedom > 0 ? (spread.within + spread.between) / freedom : 0;
    spread.total = total > 1e-18 * mean * mean + 1e-300 ? total : 0; // less is the solver's error
    return spread;
}

// States differ hugely in scale, so only ratios are pooled: here, the part of the total that is
// noise.
static void estimate_variances(const Spread *spreads, uint32_t count, double *variance) {
    double relative = 0, relative_freedom = 0, absolute = 0, absolute_freedom = 0;
    for (uint32_t s = 0; s < count; s++) {
        if (spreads[s].total > 0) {
            relative += spreads[s].within / spreads[s].total;
            relative_freedom += spreads[s].within_freedom;
            absolute += spreads[s].within;
        }
        absolute_freedom += spreads[s].within_freedom;
    }
    if (relative == 0)
        return;
    for (uint32_t s = 0; s < count; s++) {
        const Spread *spread = &spreads[s];
        if (spread->total > 0)
            variance[s] =
                (spread->within + BORROWED_ROWS * spread->total * relative / relative_freedom) /
                (spread->within_freedom + BORROWED_ROWS);
        else if (spread->within_freedom + spread->between_freedom < BORROWED_ROWS)
            variance[s] = absolute / absolute_freedom;
    }
}

// τ²/σ² = (between/σ² - freedom) / leverage, pooled over states, and at least its standard error.
// A state whose own ratio is clearly higher keeps that.
static void estimate_doubts(const Spread *spreads, uint32_t count, Noise *noise) {
    double excess = 0, freedom = 0, leverage = 0;
    for (uint32_t s = 0; s < count; s++)
        if (spreads[s].total > 0 && noise->variance[s] > 0) {
            excess += spreads[s].between / noise->variance[s] - spreads[s].between_freedom;
            freedom += spreads[s].between_freedom;
            leverage += spreads[s].leverage;
        }
    if (leverage == 0)
        return;
    double pooled = fmax(excess, sqrt(2 * freedom)) / leverage;
    for (uint32_t s = 0; s < count; s++) {
        const Spread *spread = &spreads[s];
        double own = 0,
               by_chance = spread->between_freedom + 2 * sqrt(2 * spread->between_freedom) + 4;
        if (spread->total > 0 && spread->leverage > 0)
            own = (spread->between / noise->variance[s] - by_chance) / spread->leverage;
        noise->doubt[s] = 1 / fmax(pooled, own);
    }
}

Noise noise_of(const Slice *slice, double gamma, const double *value) {
    const Model *model = slice->model;
    uint32_t count = model->state_count;
    Noise noise = {NEW(double, model->pair_count), NEW(double, count), NEW(double, count)};
    Spread *spreads = NEW(Spread, count);
    for (uint32_t s = 0; s < model->state_count; s++)
        spreads[s] = state_spread(slice, gamma, value, s, noise.squares);
    estimate_variances(spreads, count, noise.variance);
    estimate_doubts(spreads, count, &noise);
    free(spreads);
    return noise;
}

void noise_free(Noise *noise) {
    free(noise->squares);
    free(noise->variance);
    free(noise->doubt);
}
