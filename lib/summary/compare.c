#include "summary/compare.h"

#include <gsl/gsl_cdf.h>

// Student's 97.5% point for group - scale * baseline. With a and b the squared errors of the two
// terms, Welch and Satterthwaite give it (a + b)^2 / (a^2 / (m - 1) + b^2 / (n - 1)) degrees.
static double critical_value(Estimate group, Estimate baseline, double scale) {
    double a = group.variance / group.size, b = scale * scale * baseline.variance / baseline.size;
    if (a + b == 0)
        return 0;
    double share = a / (a + b);
    double degrees =
        1 / (share * share / (group.size - 1) + (1 - share) * (1 - share) / (baseline.size - 1));
    if (!isfinite(degrees))
        return NAN;
    return degrees < 1 - 1e-9 ? INFINITY : gsl_cdf_tdist_Pinv(0.975, degrees);
}

Interval compare_difference(Estimate group, Estimate baseline) {
    double difference = group.mean - baseline.mean;
    double margin = critical_value(group, baseline, 1) *
                    sqrt(group.variance / group.size + baseline.variance / baseline.size);
    return (Interval){difference, difference - margin, difference + margin};
}

// Fieller's interval holds every r with (x - r y)^2 <= t^2 (var x + r^2 var y). With R = x / y,
// u = t^2 var x / y^2 and g = t^2 var y / y^2, that is (R +- sqrt(g R^2 + (1 - g) u)) / (1 - g).
Interval compare_ratio(Estimate group, Estimate baseline) {
    if (baseline.mean == 0)
        return (Interval){NAN, NAN, NAN};
    double ratio = group.mean / baseline.mean;
    double t = critical_value(group, baseline, ratio) / baseline.mean;
    double u = t * t * group.variance / group.size, g = t * t * baseline.variance / baseline.size;
    if (g >= 1)
        return (Interval){ratio, -INFINITY, INFINITY};
    double margin = sqrt(g * ratio * ratio + (1 - g) * u);
    return (Interval){ratio, (ratio - margin) / (1 - g), (ratio + margin) / (1 - g)};
}
