// What fitq does with a log whose states are vectors.
#pragma once

#include "fit/fit.h"

// The fitted policy; or Q, or a given policy's values, at the log's own states.
void list_vectors(const Samples *log, const FitOptions *options, Writer *out);

void summarise_vectors(const Samples *log, const FitOptions *options, Writer *out);

// As apply_policy. The caller closes both readers.
void apply_to_vectors(Reader *policy, Reader *states, const char *map, Writer *out);
