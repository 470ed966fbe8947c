// Values from the fields of a row. A bad one is a failure that names the line and the column.
#pragma once

#include "stream/reader.h"

// Empty, or one of the spellings of NA.
bool field_is_missing(Text field);

// Whether the field is a number, perhaps infinite. One that could be read two ways is a failure.
// `last_digit` is as for parse_printed_number, and may be null.
bool field_try_number(const Row *row, size_t column, double *value, int *last_digit);

double field_number(const Row *row, size_t column); // finite
double field_weight(const Row *row, size_t column); // finite, and at least 0
bool field_flag(const Row *row, size_t column);     // 0, 1, true or false

// As field_weight, but it also tells how finely the number was printed.
double field_probability(const Row *row, size_t column, int *last_digit);

// Such as TRUE or no.
bool field_is_flag_word(Text field);

// "FILE:LINE: column 'NAME': found 'TEXT', expected ..."
_Noreturn void fail_field(const Row *row, size_t column, const char *expected);
