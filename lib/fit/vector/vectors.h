// What fitq does with a log whose states are vectors.
#pragma once

#include "base/spec.h"
#include "fit/fit.h"
#include "stream/reader.h"
#include "world/table/samples.h"

extern const Catalogue regressors;

// False for a bare `table`, which takes the columns of a state as one label; true for null.
// A bad spec is a usage error, so call it before reading the log.
bool regressor_takes_vectors(const char *spec);

// Fits the log, and writes the output that `options` asks for.
void fit_vectors(const Samples *log, const FitOptions *options, Writer *out);

// Whether the table is a fitted policy, not a policy for labels.
bool is_fitted_policy(const Reader *reader);

// Copies a table of states with `action,value` added. `map` is as for --map, or null.
// The caller closes both readers.
void apply_fitted_policy(Reader *policy, Reader *states, const char *map, Writer *out);
