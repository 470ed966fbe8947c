// The Kaplan-Meier estimate of P(T > t), from times of which some were cut off before their event.
#pragma once

#include "summary/tally.h"

typedef struct {
    double time, at_risk, events, survival;
    double low, high; // 95%; NaN where survival is 0
} SurvivalStep;

// One step for each distinct time, in rising order. Sorts both tallies. The caller frees the steps.
SurvivalStep *survival_curve(Tally *events, Tally *censored, size_t *count);

// The least time at which survival is at most 1 - level, or NaN if it never falls so far.
double survival_quantile(const SurvivalStep *steps, size_t count, double level);
