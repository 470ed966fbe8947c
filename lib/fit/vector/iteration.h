// Fitted Q-iteration on vectors, for every regressor.
#pragma once

#include "fit/vector/task.h"

// Fits the best policy's Q, or that of the policy to follow. Fails if the values diverge.
QFunction *fitted_iteration(const Task *task);
