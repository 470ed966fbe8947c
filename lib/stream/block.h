// One block of whole rows, parsed by libcsv into a batch. Private to the reader.
#pragma once

#include "base/map.h"
#include "stream/headers.h"
#include "stream/reader.h"

// What parsing needs to know of the file that a block came from.
typedef struct {
    const char *name;
    size_t index;
    char separator, newline;
    size_t width;
    const Text *header; // the first file's names, in that file's order
    size_t *column_of;  // where each of this file's fields goes in that order
    DecimalMark *marks; // in that order
    bool is_reordered;
    const HeaderNames *known;
} Layout;

typedef struct {
    // Filled by the reader. The text ends with a newline.
    const Layout *layout;
    Buffer text;
    uint64_t first_line;
    size_t line_count;
    double fraction_read;

    Batch batch;
    Buffer copies, records;
    Text *fields, *reordered, *record_text;
    size_t field_capacity;
    uint32_t *repeats, *order, *line_offset;
    size_t line_capacity;
    uint32_t *joins;
    size_t join_capacity;
    Map seen; // from the hash of a row's text to its record
} RowBlock;

void row_block_parse(RowBlock *block, const Reader *reader, const Scan *scan);
void row_block_free(RowBlock *block);
