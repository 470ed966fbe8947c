// A row of fitq's summary.
#pragma once

#include "stream/writer.h"

#define FIGURES_HEADER "gamma,fitted,estimate,low,high,uncovered,error"

// NaN where a figure is undefined.
typedef struct {
    double gamma;
    double fitted;              // the policy's value from the start, on the table itself
    double estimate, low, high; // on data that it was not fitted to, with a 95% interval
    double uncovered;           // the chance of meeting what the policy or the log leaves out
    double error;               // the solver's own
} Figures;

// Widens the margin by some of the gap between `fitted` and the estimate. One that is still 0 would
// claim a certainty that no log can give, so it leaves the interval undefined.
void set_interval(Figures *figures, double estimate, double margin);

// Ends the row.
void put_figures(Buffer *row, const Figures *figures);

typedef struct {
    double mean;
    double margin; // half the width of Student's 95% interval; 0 for a single value
} Pooled;

Pooled pool_folds(const double *values, size_t count);
