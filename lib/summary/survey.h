// One pass over a table, which leaves a cell of statistics for each group and measured column.
#pragma once

#include "summary/groups.h"
#include "summary/roles.h"
#include "summary/tally.h"

// Rows that have a value are in `moments`, whether they were censored or not.
typedef struct {
    Moments moments;
    double missing, censored; // by weight
} Cell;

// What a cell needs if its weights prove not to be counts.
typedef struct {
    double rows, missing_rows, censored_rows, squared_weights;
} WeightedCell;

typedef struct {
    Tally events, censored;
} CellValues;

typedef struct {
    Reader *reader;
    Roles roles;
    Groups groups;
    Weighting weighting;

    // Entry [group * roles.measure_count + measure].
    Cell *cells;
    WeightedCell *weighted; // null without weights
    CellValues *values;     // null unless they were to be kept
    size_t cell_count;

    size_t *numeric; // the measures that proved to hold numbers
    size_t numeric_count;
} Survey;

// The files are one table, and none means standard input.
Survey survey_files(const char *const *paths, size_t count, const RoleOptions *options,
                    bool keep_values);
void survey_free(Survey *survey);

// The cell of a group's i-th numeric column.
static inline size_t survey_cell(const Survey *survey, size_t group, size_t i) {
    return group * survey->roles.measure_count + survey->numeric[i];
}

static inline Text survey_name(const Survey *survey, size_t i) {
    return reader_name(survey->reader, survey->roles.measures[survey->numeric[i]].column);
}
