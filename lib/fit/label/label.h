// What fitq does with a model or a log whose states are labels.
#pragma once

#include "fit/fit.h"

// The policy, or Q.
void list_labels(const Model *model, const FitOptions *options, Writer *out);

// A log must have been dealt into FIT_FOLDS folds.
void summarise_labels(const Model *model, const FitOptions *options, Writer *out);

// As apply_policy. The caller closes both readers.
void apply_to_labels(Reader *policy, Reader *states, const char *map, Writer *out);
