#include "stream/field.h"

#include "base/number.h"
#include "stream/numerals.h"

#include <stdarg.h>
#include <stdio.h>

void fail_at(Place place, const char *format, ...) {
    char message[sizeof(Failure)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fail("%s:%ju: %s", place.file, (uintmax_t)place.line, message);
}

void fail_field(const Row *row, size_t column, const char *expected) {
    Text name = reader_name(row->reader, column), field = row->fields[column];
    if (!field.length)
        fail_at(row->place, "column '%.*s': found nothing, expected %s", SHOWN(name), expected);
    fail_at(row->place, "column '%.*s': found '%.*s', expected %s", SHOWN(name), SHOWN(field),
            expected);
}

static bool is_among(Text field, const char *const *spellings) {
    for (; *spellings; spellings++)
        if (field.length == strlen(*spellings) &&
            !strncasecmp(field.bytes, *spellings, field.length))
            return true;
    return false;
}

bool is_spelt_missing(Text field) {
    static const char *const spellings[] = {"NA", "N/A", "#N/A", "<NA>", "NaN", "NULL", NULL};
    return field.length <= 4 && is_among(field, spellings);
}

bool field_try_any_number(const Row *row, size_t column, double *value, int *last_digit) {
    Text field = row->fields[column];
    DecimalMark decimal = row->marks[column];
    if (decimal.mark == '.' && parse_printed_number(field, '.', value, last_digit))
        return true;
    char mark = doubtful_mark(field);
    if (mark && mark != decimal.mark && decimal.is_shown)
        return parse_grouped_number(field, value, last_digit);
    if (mark && mark != decimal.mark)
        fail_field(row, column,
                   mark == '.'
                       ? "a number that reads one way: its '.' may mark decimals or thousands"
                       : "a number that reads one way: its ',' may mark decimals or thousands");
    return parse_local_number(field, value, last_digit);
}

double field_weight(const Row *row, size_t column) {
    double value = field_number(row, column);
    if (value < 0)
        fail_field(row, column, "a number of at least 0");
    return value;
}

static const char *const TRUE_WORDS[] = {"true", "t", "yes", "y", NULL};
static const char *const FALSE_WORDS[] = {"false", "f", "no", "n", NULL};

bool field_is_flag_word(Text field) {
    return is_among(text_trim(field), TRUE_WORDS) || is_among(text_trim(field), FALSE_WORDS);
}

bool field_flag(const Row *row, size_t column) {
    double value;
    if (field_try_number(row, column, &value, NULL) && (value == 0 || value == 1))
        return value == 1;
    if (!field_is_flag_word(row->fields[column]))
        fail_field(row, column, "0, 1, true or false");
    return is_among(text_trim(row->fields[column]), TRUE_WORDS);
}

double field_probability(const Row *row, size_t column, int *last_digit) {
    double value;
    if (!field_try_number(row, column, &value, last_digit) || value < 0 || isinf(value))
        fail_field(row, column, "a probability");
    return value;
}
