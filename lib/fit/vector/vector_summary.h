// A policy's value on a log of vectors, and on the parts of that log that it was not fitted to.
#pragma once

#include "fit/fit.h"
#include "fit/vector/qfunction.h"

// Of the best policy, or of `followed` if that is not null.
FitSummary summarise_vectors(const Samples *log, Spec spec, const FitOptions *options,
                             const QFunction *followed);
