// A survey written as one of the tables of `stats`. Each may reorder the values that it kept.
#pragma once

#include "stream/writer.h"
#include "summary/survey.h"

typedef struct {
    double *levels;
    size_t count;
} Levels;

// From an option's list, which may be null. The caller frees `levels`.
Levels levels_parse(const char *option, const char *list);

// `baseline` gives the first --by columns of the groups to compare with; it may be null.
void report_summary(Writer *writer, const Survey *survey, Levels quantiles, const char *baseline);
void report_survival(Writer *writer, const Survey *survey);

// With 0 bins, they get round edges.
enum { MOST_BINS = 1000000 };
void report_histogram(Writer *writer, const Survey *survey, size_t bins);

// The fields that begin the header, and each of a group's rows.
void put_group_names(Buffer *row, const Survey *survey);
void put_group(Buffer *row, const Survey *survey, uint32_t group);
