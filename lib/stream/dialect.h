// How a file was saved: its separator, its line ending, and which line is its header.
#pragma once

#include "stream/list.h"
#include "stream/numerals.h"
#include "stream/source.h"

#include <stdint.h>

enum { PREVIEW_ROWS = 100 };

typedef struct {
    char separator, newline;
    List names;         // one for each field of a row
    DecimalMark *marks; // likewise
    uint64_t data_line;
    List preview[PREVIEW_ROWS];
    size_t preview_count;
} Dialect;

// Consumes the source as far as the first row of data. `key_column` may be null.
void dialect_read(Dialect *dialect, Source *source, const char *key_column);
void dialect_free(Dialect *dialect);

static inline bool all_empty(const Text *fields, size_t count) {
    while (count && fields[count - 1].length == 0)
        count--;
    return count == 0;
}
