// A survey written as one of the tables of `stats`. Each may reorder the values that it kept.
#pragma once

#include "stream/number_list.h"
#include "stream/writer.h"
#include "summary/survey.h"

// `baseline` gives the first --by columns of the groups to compare with; it may be null.
void report_summary(Writer *writer, const Survey *survey, NumberList quantiles,
                    const char *baseline);
void report_survival(Writer *writer, const Survey *survey);

// With 0 bins, they get round edges.
enum { MOST_BINS = 1000000 };
void report_histogram(Writer *writer, const Survey *survey, size_t bins);

// The fields that begin the header, and each of a group's rows.
void put_group_names(Buffer *row, const Survey *survey);
void put_group(Buffer *row, const Survey *survey, uint32_t group);
