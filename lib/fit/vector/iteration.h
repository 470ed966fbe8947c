// Fitted Q-iteration on vectors, for every regressor.
#pragma once

#include "fit/fit.h"
#include "fit/vector/decide.h"

// Fits the best policy's Q, or that of `followed` if it is not null. A policy to follow must be
// bound to the log. Fails if the values diverge.
QFunction *fitted_iteration(const Samples *log, Spec spec, const FitOptions *options,
                            const QFunction *followed);
