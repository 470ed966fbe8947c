// Values from the fields of a row. A bad one is a failure that names the line and the column.
#pragma once

#include "base/labels.h"
#include "stream/reader.h"

#include <math.h>

// As label_key, but without a branch on each byte.
static inline LabelKey field_key(const Row *row, size_t column) {
    Text field = row->fields[column];
    if (field.length > SHORT_LABEL)
        return label_key(field);
    uint64_t word;
    memcpy(&word, field.bytes, sizeof word);
    return (LabelKey){field,
                      (word & ((1ULL << 8 * field.length) - 1)) | (uint64_t)field.length << 56};
}

// "FILE:LINE: column 'NAME': found 'TEXT', expected ..."
_Noreturn void fail_field(const Row *row, size_t column, const char *expected);

bool is_spelt_missing(Text field);

// Empty, or one of the spellings of NA.
static inline bool field_is_missing(Text field) {
    if (field.length == 0)
        return true;
    char first = field.bytes[0];
    return ((first | 0x20) == 'n' || first == '#' || first == '<') && is_spelt_missing(field);
}

bool field_try_any_number(const Row *row, size_t column, double *value, int *last_digit);

// Whether the field is a number, perhaps infinite. One that could be read two ways is a failure.
// `last_digit` is as for parse_printed_number, and may be null.
static inline bool field_try_number(const Row *row, size_t column, double *value, int *last_digit) {
    int ignored;
    last_digit = last_digit ? last_digit : &ignored;
    return parse_plain_decimal(row->fields[column], row->marks[column].mark, value, last_digit) ||
           field_try_any_number(row, column, value, last_digit);
}

// Finite.
static inline double field_number(const Row *row, size_t column) {
    double value;
    if (!field_try_number(row, column, &value, NULL) || isinf(value))
        fail_field(row, column, "a finite number");
    return value;
}

double field_weight(const Row *row, size_t column); // finite, and at least 0

bool field_any_flag(const Row *row, size_t column);

// 0, 1, true or false.
static inline bool field_flag(const Row *row, size_t column) {
    Text field = row->fields[column];
    return field.length == 1 && (field.bytes[0] | 1) == '1' ? field.bytes[0] & 1
                                                            : field_any_flag(row, column);
}

// As field_weight, but it also tells how finely the number was printed.
double field_probability(const Row *row, size_t column, int *last_digit);

// Such as TRUE or no.
bool field_is_flag_word(Text field);
