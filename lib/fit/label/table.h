// What fitq does with a model or a log whose states are labels.
#pragma once

#include "fit/fit.h"
#include "stream/reader.h"
#include "world/model.h"

// Solves the table or evaluates the policy, and writes the output that `options` asks for. The
// summary of a log needs it dealt into FIT_FOLDS folds.
void fit_table(const Model *model, const FitOptions *options, Writer *out);

// Copies a table of states with `action,value` added. `map` is as for --map, or null.
// The caller closes both readers.
void apply_table_policy(Reader *policy, Reader *states, const char *map, Writer *out);
