#include "summary/survival.h"

static const double NORMAL_975 = 1.959963984540054;

static double next_time(const Tally *tally, size_t at) {
    return at < tally->count ? tally->points[at].value : INFINITY;
}

static double take_weight_at(const Tally *tally, size_t *at, double time) {
    double weight = 0;
    while (*at < tally->count && tally->points[*at].value == time)
        weight += tally->points[(*at)++].weight;
    return weight;
}

SurvivalStep *survival_curve(Tally *events, Tally *censored, size_t *count) {
    tally_sort(events);
    tally_sort(censored);
    SurvivalStep *steps = NEW(SurvivalStep, events->count + censored->count + 1);
    size_t length = 0;
    for (size_t event = 0, cut = 0; event < events->count || cut < censored->count; length++) {
        SurvivalStep *step = &steps[length];
        step->time = MIN(next_time(events, event), next_time(censored, cut));
        step->events = take_weight_at(events, &event, step->time);
        step->at_risk = take_weight_at(censored, &cut, step->time);
    }

    // Summed from the end, so that a thin tail is not the difference of two large numbers.
    for (size_t i = length; i-- > 0;) {
        double survivors = steps[i].at_risk + steps[i + 1].at_risk;
        steps[i].at_risk = survivors + steps[i].events;
        steps[i].survival = survivors;
    }

    // S = prod (n - d) / n, and by Greenwood's formula var(log S) = sum d / (n (n - d)).
    Precise survival = precise_of(1);
    double variance = 0;
    for (SurvivalStep *step = steps; step < steps + length; step++) {
        double survivors = step->survival;
        survival = precise_divide(precise_multiply(survival, precise_of(survivors)),
                                  precise_of(step->at_risk));
        variance += step->events / (step->at_risk * survivors);
        double margin = survivors > 0 ? exp(NORMAL_975 * sqrt(variance)) : NAN;
        step->survival = survival.high;
        step->low = survival.high / margin;
        step->high = MIN(1, survival.high * margin);
    }
    *count = length;
    return steps;
}

double survival_quantile(const SurvivalStep *steps, size_t count, double level) {
    for (size_t i = 0; i < count; i++)
        if (steps[i].events > 0 && steps[i].survival <= 1 - level + LEVEL_SLACK)
            return steps[i].time;
    return NAN;
}
