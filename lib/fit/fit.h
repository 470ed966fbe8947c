// What every fit is asked and what it answers, whether states are labels or vectors.
#pragma once

#include "stream/writer.h"

// In the order of fitq's --emit.
typedef enum { FIT_POLICY, FIT_Q, FIT_SUMMARY } FitOutput;

enum { FIT_FOLDS = 5 };

typedef struct {
    FitOutput output;
    double gamma;
    uint64_t horizon;      // 0 if there is none
    uint64_t iterations;   // 0 to go on until the fit settles
    double caution;        // 1 by default; 0 is the textbook fit
    const char *regressor; // a spec, or null for the default
    const char *policy;    // a file to evaluate instead of optimising, or null
    const char *from, *start;
    uint64_t seed;
} FitOptions;

// NaN where a figure is undefined.
typedef struct {
    double gamma;
    double fitted;              // the policy's value from the start, on the table itself
    double estimate, low, high; // on data that it was not fitted to, with a 95% interval
    double uncovered;           // the chance of meeting what the policy or the log leaves out
    double error;               // the solver's own
} FitSummary;

void fit_summary_write(const FitSummary *summary, Writer *writer);
