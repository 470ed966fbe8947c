// Fitted Q-iteration on vectors, for every regressor.
#pragma once

#include "fit/fit.h"
#include "fit/qfunction.h"

// Fits the best policy's Q, or that of `followed` if it is not null. A policy to follow must have
// the log's columns, in the log's order. Fails if the values diverge.
QFunction *fitted_iteration(const Samples *log, Spec spec, const FitOptions *options,
                            const QFunction *followed);

// What `followed` does in each state, as choices of `q`; NONE where `q` has no such choice.
void follow_policy(const QFunction *followed, const QFunction *q, uint64_t step,
                   const double *states, size_t count, Decision *decisions);
