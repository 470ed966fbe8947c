// Headers met among the rows, as where files were joined by cat.
#pragma once

#include "base/text.h"

#include <stdint.h>

// The names that give a header away. Start one zeroed.
typedef struct {
    Text *names;
    size_t count, capacity;
    uint64_t endings[256]; // for each first byte of a name, a bit for each last byte
} HeaderNames;

// `name` must outlive `known`.
void header_names_add(HeaderNames *known, Text name);

// A quick test that every name passes, and few other fields.
static inline bool may_be_name(const HeaderNames *known, Text field) {
    return field.length &&
           known->endings[(unsigned char)field.bytes[0]] >> (field.bytes[field.length - 1] & 63) &
               1;
}

typedef enum { ROW_OF_DATA, HEADER_REPEATED, HEADER_CHANGED } RowKind;

RowKind classify_row(const HeaderNames *known, const Text *fields, const Text *header,
                     size_t width);
