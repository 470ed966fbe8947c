#include "fit/regressor/averager.h"

#include "base/hints.h"
#include "base/memory.h"
#include "fit/regressor/quad.h"

#include <math.h>

// Points are read four at a time, so there are three more at the end.
static Located located_new(size_t count, size_t terms, bool weighted) {
    size_t size = count * terms + 3;
    return (Located){NEW(uint32_t, size), weighted ? NEW(float, size) : NULL, count, terms};
}

Located located_subset(const Located *all, const uint32_t *points, size_t count) {
    Located subset = located_new(count, all->terms, all->shares != NULL);
    for (size_t term = 0; term < all->terms; term++)
        for (size_t i = 0; i < count; i++) {
            size_t from = term * all->count + points[i];
            subset.places[term * count + i] = all->places[from];
            if (all->shares)
                subset.shares[term * count + i] = all->shares[from];
        }
    return subset;
}

void located_free(Located *located) {
    free(located->places);
    free(located->shares);
    *located = (Located){0};
}

Located averager_locate(const Averager *averager, const void *model, const float *points,
                        size_t count) {
    Located located = located_new(count, averager->terms(model), averager->weighted);
    averager->locate(model, points, count, located.places, located.shares);
    return located;
}

static inline float term_at(const Located *located, const float *values, size_t at, bool weighted) {
    return weighted ? located->shares[at] * values[located->places[at]]
                    : values[located->places[at]];
}

// Four terms to a pass, so that the sums are loaded and stored less often.
INLINED void add_terms(const Located *located, const float *values, bool weighted,
                       double *restrict sums) {
    size_t count = located->count, term = 0;
    for (; term + 4 <= located->terms; term += 4)
        for (size_t i = 0, at = term * count; i < count; i++, at++)
            sums[i] += (term_at(located, values, at, weighted) +
                        term_at(located, values, at + count, weighted)) +
                       (term_at(located, values, at + 2 * count, weighted) +
                        term_at(located, values, at + 3 * count, weighted));
    for (; term < located->terms; term++)
        for (size_t i = 0; i < count; i++)
            sums[i] += term_at(located, values, term * count + i, weighted);
}

static void plain_means(const Located *located, const float *values, float *predictions) {
    double *sums = NEW(double, located->count);
    if (located->shares)
        add_terms(located, values, true, sums);
    else
        add_terms(located, values, false, sums);
    double divisor = located->shares ? 1 : (double)located->terms;
    for (size_t i = 0; i < located->count; i++)
        predictions[i] = (float)(sums[i] / divisor);
    free(sums);
}

static inline Quad values_at(const float *values, const uint32_t *places) {
    return (Quad){values[places[0]], values[places[1]], values[places[2]], values[places[3]]};
}

// mean - charge sd sqrt(Σ share²), but never below every term, which keeps the iteration bounded.
// Sums are taken about the first term, so that a high level costs no digits.
static void charged_means(const Located *located, const float *values, float charge,
                          float *predictions) {
    size_t count = located->count;
    for (size_t first = 0; first < count; first += 4) {
        Quad origin = values_at(values, located->places + first);
        Quad mean = {0}, squares = {0}, concentration = {0}, least = {0};
        for (size_t at = first; at < located->terms * count; at += count) {
            Quad share = *(const Quad *)(located->shares + at);
            Quad value = values_at(values, located->places + at) - origin;
            mean += share * value;
            squares += share * value * value;
            concentration += share * share;
            least = quad_min(least, value);
        }
        Quad variance = quad_max(squares - mean * mean, quad_of(0)) * concentration;
        for (size_t i = 0; i < 4 && first + i < count; i++)
            predictions[first + i] =
                origin[i] + MAX(mean[i] - charge * sqrtf(variance[i]), least[i]);
    }
}

void averager_sum(const Averager *averager, const void *model, const Located *located,
                  float *predictions) {
    float charge = averager->charge ? averager->charge(model) : 0;
    if (charge > 0)
        charged_means(located, averager->values(model), charge, predictions);
    else
        plain_means(located, averager->values(model), predictions);
}
