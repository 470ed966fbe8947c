// The one CSV reader. It finds the separator and the header, parses blocks of rows in parallel
// and hands them over in order, in bounded memory. wander-table(5) gives its rules.
#pragma once

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "stream/numerals.h"
#include "stream/source.h"

#include <stdint.h>

enum { MOST_COLUMNS = 1 << 16, MOST_FIELD_BYTES = 1 << 20 };

// This many bytes can be read beyond the end of any field of a Row.
enum { FIELD_SLACK = NUMBER_SLACK };

typedef struct Reader Reader;

// Reads the header of `first`, and takes that source over. The `more` files follow it as one table.
// `key_column`, if not null, is a name that the header is likely to hold, to tell it from a title.
Reader *reader_open(Source *first, const char *const *more, size_t more_count,
                    const char *key_column);
void reader_close(Reader *reader);

const char *reader_file(const Reader *reader); // the first file's name
size_t reader_width(const Reader *reader);
Text reader_name(const Reader *reader, size_t column);

// Besides the header's own, a name that marks a row as another header rather than data.
void reader_expect_name(Reader *reader, const char *name);

// The first rows, up to a hundred, for a look before the scan. Fields are in header order.
size_t reader_preview_count(const Reader *reader);
const Text *reader_preview(const Reader *reader, size_t row);

// What a row's number fields need to be read, and its faults to be located.
typedef struct {
    const Text *fields; // in header order; their bytes last until the batch has been taken
    const Reader *reader;
    Place place;
    const DecimalMark *marks; // in header order
} Row;

// Rows whose text repeats within a block are decoded once: row i is record `order[i]`. Records
// stand in order of first appearance.
typedef struct {
    void *records;
    size_t record_count, record_size;
    const uint32_t *repeats; // how many rows each record stands for
    const uint32_t *order;
    size_t row_count;
    const char *file;
    size_t file_index;
    uint64_t first_line;
    const uint32_t *line_offset; // of each row, from first_line
    const uint32_t *joins;       // rows, in rising order, that follow a repeated header
    size_t join_count;
    void *scratch; // for `digest` to fill and `take` to use
} Batch;

typedef struct {
    void *context;
    size_t record_size;
    // On any thread. The record must depend on the fields alone, and may point into them.
    void (*decode)(void *context, const Row *row, void *record);
    // On any thread, once a batch is decoded; may be null. Batches do not depend on thread count.
    void (*digest)(void *context, const Batch *batch);
    // One batch at a time, in order.
    void (*take)(void *context, const Batch *batch);
    // Scratch starts zeroed and is used again for later batches. `release` may be null.
    size_t scratch_size;
    void (*release)(void *scratch);
} Scan;

// Reads every row of every file, once. Empty rows and repeated headers are passed over.
void reader_scan(Reader *reader, const Scan *scan);

// The same for small tables, more simply: `visit` gets every row in order, one at a time.
void reader_each(Reader *reader, void (*visit)(void *context, const Row *row), void *context);

static inline void *batch_record(const Batch *batch, size_t record) {
    return (char *)batch->records + record * batch->record_size;
}

// The record of a row.
static inline void *batch_row(const Batch *batch, size_t row) {
    return batch_record(batch, batch->order[row]);
}

static inline Place batch_place(const Batch *batch, size_t row) {
    return (Place){batch->file, batch->first_line + batch->line_offset[row]};
}
