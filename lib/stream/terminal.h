// Output as a person sees it, with control characters escaped.
#pragma once

#include "base/text.h"

// Columns only ever widen, so a long table stays aligned from one part to the next.
typedef struct {
    struct {
        size_t width;
        bool numeric;
    } * columns;
    size_t column_count;
} Alignment;

// Append CSV rows to `shown` as an aligned table, or any other text as it is laid out.
void show_aligned(Alignment *alignment, Text rows, Buffer *shown);
void show_plain(Text lines, Buffer *shown);
