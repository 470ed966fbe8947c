// --from and --start, for states that are labels or vectors.
#pragma once

#include "stream/reader.h"
#include "world/model.h"

// Replaces the model's start with the state `from`, or else with the file at `path`, if either is
// not null. The file is state[,probability]; without that column its rows weigh the same.
void model_override_start(Model *model, const char *from, const char *path);

typedef struct {
    size_t count;
    double *states;  // [start * dimension + i]
    double *weights; // above 0, in any scale
} VectorStarts;

// From the list of numbers `from`, or the table in `file`; none if both are null.
VectorStarts vector_starts(const Labels *names, const char *from, const char *file);
void vector_starts_free(VectorStarts *starts);

// For a row of a user's file that names a state which the model lacks.
_Noreturn void fail_no_state_at(Place place, const Model *model, Text label);
