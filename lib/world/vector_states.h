// States that are vectors, as users give them: in the columns of a table, or by --from and --start.
#pragma once

#include "base/labels.h"
#include "stream/columns.h"

// A column for each name: those that `map` gives as state=A+B, or else state.NAME or plain NAME.
// `map` is as for --map, or null.
ColumnSet vector_state_columns(const Reader *reader, const Labels *names, const char *map);

typedef struct {
    size_t count;
    double *states;  // [start * dimension + i]
    double *weights; // above 0, in any scale
} VectorStarts;

// From the list of numbers `from`, or the table in `file`; none if both are null.
VectorStarts vector_starts(const Labels *names, const char *from, const char *file);
void vector_starts_free(VectorStarts *starts);
