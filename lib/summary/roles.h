// What each column of a table is to `stats`: measured, a key of the groups, the weight or the
// event.
#pragma once

#include "stream/columns.h"

// The user's options, as typed; null if not given.
typedef struct {
    const char *columns, *by, *weight, *event;
    bool one_column; // only one is wanted, so `steps` is the default where there is one
} RoleOptions;

typedef enum {
    KIND_UNDECIDED, // the preview held nothing but missing values
    KIND_NAMED,     // by the user: numbers, true and false
    KIND_NUMBERS,   // text in it is a failure
    KIND_TEXT,      // a number in it is a failure
} Kind;

typedef struct {
    size_t column;
    Kind kind;
    bool censorable; // the event applies to it
} Measure;

typedef struct {
    Measure *measures;
    size_t measure_count;
    ColumnSet by, text;   // the text columns are only checked
    size_t weight, event; // or NO_COLUMN
    bool weight_assumed;  // it is a `probability` that no option named, and must sum to 1
    bool event_optional;  // an empty one means that the trial had no goal to miss
} Roles;

Roles roles_assign(const Reader *reader, const RoleOptions *options);
void roles_free(Roles *roles);
