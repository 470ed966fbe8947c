// The one writer: CSV to a file or a pipe, plain or gzip, or an aligned table on a terminal.
#pragma once

#include "base/number.h"
#include "base/text.h"

// Rows are made in buffers. Each put_ adds a field and a comma; end_row ends the line in its place.
void put_text(Buffer *row, Text text); // quoted if it must be, to read back the same

static inline void put_string(Buffer *row, const char *string) {
    put_text(row, text_of(string));
}

// NaN is an empty field.
static inline void put_number(Buffer *row, double value) {
    row->length += format_number(value, buffer_room(row, NUMBER_ROOM));
    row->bytes[row->length++] = ',';
}

static inline void put_integer(Buffer *row, int64_t value) {
    row->length += format_integer(value, buffer_room(row, NUMBER_ROOM));
    row->bytes[row->length++] = ',';
}

// Fields that are CSV already, such as "state,action" for a header.
static inline void put_fields(Buffer *row, const char *fields) {
    buffer_append(row, text_of(fields));
    buffer_append(row, text_of(","));
}

static inline void end_row(Buffer *row) {
    row->bytes[row->length - 1] = '\n';
}

typedef struct Writer Writer;

// A null `path` or "-" is standard output. A file appears, whole, only at writer_close; it is
// compressed if its name ends in ".gz". Every fault in writing is a failure.
Writer *writer_open(const char *path, bool compress);
void writer_close(Writer *writer);

// Whether rows will be shown as an aligned table.
bool writer_on_terminal(const Writer *writer);

// For a format that is not CSV, which a terminal must not align. Call before writing.
void writer_keep_layout(Writer *writer);

// The buffer for the next row. Ask again for each row, since full buffers are written here.
Buffer *writer_row(Writer *writer);

// A whole row of fields that are CSV already.
void writer_header(Writer *writer, const char *fields);

// Calls `put` for each index below `count`, on any thread, and writes what it adds in index order.
// It may add any number of rows.
void writer_each(Writer *writer, size_t count,
                 void (*put)(void *context, size_t index, Buffer *rows), void *context);

// For parallel work of one's own: fill `rows` with whole rows, ideally about CHUNK_BYTES of them,
// pack the chunk on that thread, then append chunks one at a time. Appending empties a chunk.
enum { CHUNK_BYTES = 256 << 10 };
typedef struct {
    Buffer rows;
    Buffer packed;
    uint32_t checksum;
    struct Deflater *deflater;
} Chunk;

void writer_pack(const Writer *writer, Chunk *chunk);
void writer_append(Writer *writer, Chunk *chunk);
void chunk_free(Chunk *chunk);
