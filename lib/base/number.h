// Numbers to and from text, exactly, in any locale, and several times faster than the C library.
#pragma once

#include "base/text.h"

#include <stdint.h>

// Reads all of `text` as a decimal, a fraction (1/6), a percentage (12.5%) or an infinity.
bool parse_number(Text text, double *value) __attribute__((warn_unused_result));

// The same with `point` as the decimal mark. `*last_digit` gets the power of ten of the last digit
// printed, or EXACT_DIGITS for a fraction, which was not rounded.
enum { EXACT_DIGITS = -400 };
bool parse_printed_number(Text text, char point, double *value, int *last_digit)
    __attribute__((warn_unused_result));

// The same but quicker, for what most numbers look like: digits, perhaps with a minus and a point.
// False may mean only that it is not so plain. NUMBER_SLACK bytes after `text` must be readable.
enum { NUMBER_SLACK = 32 };
bool parse_plain_decimal(Text text, char point, double *value, int *last_digit)
    __attribute__((warn_unused_result));

// Reads a whole number of at least 0, which may be written as 1e6.
bool parse_count(Text text, uint64_t *count) __attribute__((warn_unused_result));

// Each may use NUMBER_ROOM bytes of `out`, adds no terminator, and returns the length. A double
// gets the fewest digits that read back to it; infinity is "inf", and NaN is empty.
enum { NUMBER_ROOM = 48 };
size_t format_number(double value, char *out);
size_t format_integer(int64_t value, char *out);
