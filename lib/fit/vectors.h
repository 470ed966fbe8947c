// What fitq does with a log whose states are vectors.
#pragma once

#include "base/spec.h"
#include "stream/writer.h"
#include "world/world.h"

extern const Catalogue regressors;

typedef struct {
    const char *regressor; // a spec; null for the default
    double gamma;
    uint64_t horizon;    // 0 if there is none
    uint64_t iterations; // 0 to go on until the values settle
    uint64_t seed;
    const char *policy;        // a fitted policy to evaluate instead of optimising; or null
    const WorldOptions *world; // for --from and --start
} VectorFit;

// False for a bare `table`, which takes the columns of a state as one label; true for null.
// A bad spec is a usage error, so call it before reading the log.
bool regressor_takes_vectors(const char *spec);

// Each writes its header too.
void vectors_write_policy(const Samples *log, const VectorFit *fit, Writer *out);
void vectors_write_q(const Samples *log, const VectorFit *fit, Writer *out);
void vectors_write_summary(const Samples *log, const VectorFit *fit, Writer *out);

// Whether the text ahead is a fitted policy, not a table of labels. Consumes nothing.
bool is_fitted_policy(Source *source);

// Copies a table of states with `action,value` added. Takes `policy` over. `map` is as for --map.
void vectors_apply(Source *policy, const char *const *files, size_t file_count, const char *map,
                   Writer *out);
