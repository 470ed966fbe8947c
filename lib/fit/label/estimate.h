// What a policy is worth on rows that it was not fitted to, and how sure that is.
#pragma once

#include "fit/figures.h"
#include "fit/label/judge.h"

// For a log, which must have been dealt into folds. Fills in `estimate`, `low` and `high` of each
// start's row, once the rest is there.
void estimate_values(const Solution *fit, Slice *whole, const Starts *starts, Figures *rows);
