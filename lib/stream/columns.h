// Finding columns by name, whatever their case, spaces, '_' and '-'.
#pragma once

#include "base/nearest.h"
#include "stream/reader.h"

#define NO_COLUMN SIZE_MAX

// NO_COLUMN if there is none. An exact match wins; two that match equally well are a failure.
size_t column_find(const Reader *reader, Text name);

// Fails with the nearest names if there is none.
size_t column_require(const Reader *reader, Text name);

// For nearest_hint.
Nearest columns_nearest(const Reader *reader, Text name);

// Several columns that make one value. Release with free(set.columns).
typedef struct {
    size_t *columns;
    size_t count;
} ColumnSet;

// The columns "stem.x", "stem.y"..., in header order.
ColumnSet columns_dotted(const Reader *reader, Text stem);

// What follows the first dot of a dotted column's name, or the whole of any other's.
Text column_suffix(const Reader *reader, size_t column);
