#include "fit/regressor/regressor.h"

#include "base/hints.h"

void parameters_put(Parameters *parameters, size_t item, size_t index, float value) {
    RESERVE(parameters->list, parameters->capacity, parameters->count + 1);
    parameters->list[parameters->count++] = (Parameter){(uint16_t)item, (uint16_t)index, value};
}

bool parameters_next_is(const Parameters *parameters, size_t item) {
    return !parameters->damaged && parameters->taken < parameters->count &&
           parameters->list[parameters->taken].item == item;
}

float parameters_take(Parameters *parameters, size_t item, size_t index) {
    if (parameters_next_is(parameters, item) && parameters->list[parameters->taken].index == index)
        return parameters->list[parameters->taken++].value;
    parameters->damaged = true;
    return 0;
}

size_t parameters_take_count(Parameters *parameters, size_t item, size_t index, size_t least,
                             size_t most) {
    double value = parameters_take(parameters, item, index);
    parameters->damaged |= value < (double)least || value > (double)most || value != floor(value);
    return parameters->damaged ? least : (size_t)value;
}

Located averager_locate(const Averager *averager, const void *model, const float *points,
                        size_t count) {
    Located located = {.count = count, .terms = averager->terms(model)};
    RESIZE(located.places, located.terms * count);
    if (averager->weighted)
        RESIZE(located.shares, located.terms * count);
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

void averager_sum(const Located *located, const float *values, float *predictions) {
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

void located_free(Located *located) {
    free(located->places);
    free(located->shares);
    *located = (Located){0};
}

void regressor_predict(const Regressor *regressor, const void *model, const float *points,
                       size_t count, float *predictions) {
    if (!model) {
        for (size_t i = 0; i < count; i++)
            predictions[i] = NAN;
    } else if (regressor->averager) {
        Located located = averager_locate(regressor->averager, model, points, count);
        averager_sum(&located, regressor->averager->values(model), predictions);
        located_free(&located);
    } else {
        regressor->predict(model, points, count, predictions);
    }
}

void group_means(const Examples *examples, const uint32_t *group_of, size_t group_count,
                 float *means) {
    struct Sums {
        double target, weight;
    } *sums = NEW(struct Sums, group_count);
    for (size_t i = 0; i < examples->count; i++) {
        sums[group_of[i]].target += (double)examples->weights[i] * examples->targets[i];
        sums[group_of[i]].weight += examples->weights[i];
    }
    for (size_t group = 0; group < group_count; group++)
        means[group] = (float)(sums[group].target / sums[group].weight);
    free(sums);
}
