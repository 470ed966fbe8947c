// The means of two independent samples compared, without assuming that their variances are equal.
#pragma once

#include "summary/moments.h"

// With its 95% confidence limits. NaN stands for what is undefined.
typedef struct {
    double value, low, high;
} Interval;

Interval compare_difference(Estimate group, Estimate baseline);

// Unbounded if the baseline's mean cannot be told from 0.
Interval compare_ratio(Estimate group, Estimate baseline);
