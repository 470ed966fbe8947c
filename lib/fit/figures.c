#include "fit/figures.h"

#include "fit/fit.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

void set_interval(Figures *figures, double estimate, double margin) {
    // What remains grows with the overfitting: the first guess errs to second order, and the real
    // policy had a quarter more rows than its stand-ins.
    double overfit = fabs(figures->fitted - estimate);
    margin += isfinite(overfit) ? overfit / (2 * (FIT_FOLDS - 1)) : 0;
    margin = margin > 0 || isinf(estimate) ? margin : NAN;
    figures->estimate = estimate;
    figures->low = estimate - margin;
    figures->high = estimate + margin;
}

void put_figures(Buffer *row, const Figures *figures) {
    const double fields[] = {figures->gamma, figures->fitted,    figures->estimate, figures->low,
                             figures->high,  figures->uncovered, figures->error};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        put_number(row, fields[i]);
    end_row(row);
}

Pooled pool_folds(const double *values, size_t count) {
    double origin = isfinite(values[0]) ? values[0] : 0; // so that equal values keep every digit
    double mean = 0, squares = 0, folds = (double)count;
    for (size_t k = 0; k < count; k++)
        mean += (values[k] - origin) / folds;
    mean += origin;
    for (size_t k = 0; k < count; k++)
        squares += (values[k] - mean) * (values[k] - mean);
    if (count < 2)
        return (Pooled){mean, 0};
    return (Pooled){mean,
                    gsl_cdf_tdist_Pinv(0.975, folds - 1) * sqrt(squares / (folds * (folds - 1)))};
}
