// What a policy is worth on rows that it was not fitted to, and how sure that is.
#pragma once

#include "fit/label/table_fit.h"

// For a log, which must have been dealt into folds. Fills in `estimate`, `low` and `high`, once the
// rest of the summary is there.
void estimate_value(const TableFit *fit, FitSummary *summary);
