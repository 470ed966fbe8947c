// What fitq does, whether states are labels or vectors.
#pragma once

#include "stream/writer.h"
#include "world/world.h"

// In the order of fitq's --emit.
typedef enum { FIT_POLICY, FIT_Q, FIT_SUMMARY } FitOutput;

enum { FIT_FOLDS = 5 };

typedef struct {
    FitOutput output;
    double gamma;          // NaN for the default
    uint64_t horizon;      // 0 if there is none
    uint64_t iterations;   // 0 to go on until the fit settles
    double caution;        // NaN for the default; 0 is the textbook fit
    const char *regressor; // a spec, or null for the default
    const char *policy;    // a file to evaluate instead of optimising, or null
    WorldOptions world;    // the user's part
    bool each_start;
    uint64_t seed;
} FitOptions;

// Reads the world that the arguments name, fits it, and writes the output that was asked for.
void fit_world(const char *const *arguments, size_t count, FitOptions options, Writer *out);

// Copies tables of states, or standard input, with `action,value` added from the policy's file.
// `map` is as for --map, or null.
void apply_policy(const char *policy, const char *const *tables, size_t count, const char *map,
                  Writer *out);
