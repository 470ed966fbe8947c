#include "stream/reader.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "stream/block.h"
#include "stream/columns.h"
#include "stream/dialect.h"
#include "stream/records.h"

enum { BLOCK_BYTES = 256 << 10 };

struct Reader {
    Dialect dialect; // of the first file
    HeaderNames known;
    const char *key_column;
    const char *const *more;
    size_t file_count;
    Layout *layouts;

    // The file being cut into blocks.
    Source *source;
    size_t file_index;
    uint64_t next_line;
    Buffer carried; // the start of a row that the last block did not finish

    const Scan *scan;
    uint64_t rows_taken;
};

typedef struct {
    RowBlock block;
    const Scan *scan;
} Job;

// A later file may have the same columns in another order.
static size_t *match_columns(const Reader *reader, const List *names, const char *file) {
    size_t width = reader_width(reader), *column_of = NEW(size_t, width);
    if (names->count != width)
        fail("%s: it has %zu columns, expected the %zu of %s", file, names->count, width,
             reader_file(reader));
    bool *taken = NEW(bool, width);
    for (size_t i = 0; i < width; i++) {
        Text name = names->items[i];
        size_t column = names_match(name, reader_name(reader, i)) ? i : column_find(reader, name);
        if (column == NO_COLUMN || taken[column])
            fail("%s: its column '%.*s' is not among those of %s", file, SHOWN(name),
                 reader_file(reader));
        taken[column_of[i] = column] = true;
    }
    free(taken);
    return column_of;
}

static void begin_file(Reader *reader, const Dialect *dialect) {
    const char *name = source_name(reader->source);
    reader->next_line = dialect->data_line;
    Layout *layout = &reader->layouts[reader->file_index];
    *layout = (Layout){.name = name,
                       .index = reader->file_index,
                       .separator = dialect->separator,
                       .newline = dialect->newline,
                       .marks = NEW(DecimalMark, reader_width(reader)),
                       .width = reader_width(reader),
                       .header = reader->dialect.names.items,
                       .column_of = match_columns(reader, &dialect->names, name),
                       .known = &reader->known};
    for (size_t i = 0; i < layout->width; i++) {
        layout->marks[layout->column_of[i]] = dialect->marks[i];
        layout->is_reordered |= layout->column_of[i] != i;
    }
}

Reader *reader_open(Source *first, const char *const *more, size_t more_count,
                    const char *key_column) {
    Reader *reader = NEW(Reader, 1);
    reader->source = first;
    reader->key_column = key_column;
    reader->more = more;
    reader->file_count = more_count + 1;
    reader->layouts = NEW(Layout, reader->file_count);
    dialect_read(&reader->dialect, first, key_column);
    for (size_t column = 0; column < reader_width(reader); column++)
        header_names_add(&reader->known, reader_name(reader, column));
    begin_file(reader, &reader->dialect);
    return reader;
}

void reader_close(Reader *reader) {
    for (size_t i = 0; i < reader->file_count; i++) {
        free(reader->layouts[i].column_of);
        free(reader->layouts[i].marks);
    }
    source_close(reader->source);
    dialect_free(&reader->dialect);
    free(reader->known.names);
    free(reader->layouts);
    free(reader->carried.bytes);
    free(reader);
}

const char *reader_file(const Reader *reader) {
    return reader->layouts[0].name;
}

size_t reader_width(const Reader *reader) {
    return reader->dialect.names.count;
}

Text reader_name(const Reader *reader, size_t column) {
    return reader->dialect.names.items[column];
}

void reader_expect_name(Reader *reader, const char *name) {
    header_names_add(&reader->known, text_of(name));
}

size_t reader_preview_count(const Reader *reader) {
    return reader->dialect.preview_count;
}

const Text *reader_preview(const Reader *reader, size_t row) {
    return reader->dialect.preview[row].items;
}

static bool open_next_file(Reader *reader) {
    if (reader->file_index + 1 == reader->file_count)
        return false;
    source_close(reader->source);
    reader->source = source_open(reader->more[reader->file_index++]);
    Dialect *dialect = NEW(Dialect, 1);
    dialect_read(dialect, reader->source, reader->key_column);
    begin_file(reader, dialect);
    dialect_free(dialect);
    free(dialect);
    return true;
}

// Reads until `text` holds whole rows, and carries the rest over. It is empty at the file's end.
static void read_whole_rows(Reader *reader, const Layout *layout, Buffer *text) {
    Place place = {layout->name, reader->next_line};
    text->length = 0;
    buffer_append(text, buffer_text(&reader->carried));
    size_t whole = 0;
    for (bool more = true; !whole && more;) {
        size_t wanted = MAX(BLOCK_BYTES, text->length);
        size_t got = source_read(reader->source, buffer_room(text, wanted), wanted);
        text->length += got;
        more = got == wanted;
        if (!more && text->length && text->bytes[text->length - 1] != layout->newline)
            text->bytes[text->length++] = layout->newline;
        whole = whole_records_length(buffer_text(text), layout->newline);
        if (whole || !text->length || (more && text->length < MOST_LINE_BYTES))
            continue;
        if (memchr(text->bytes, layout->newline, text->length))
            fail_at(place, "a quote is never closed: put the whole field in quotes, and double "
                           "each quote inside it");
        fail_at(place, "the line is longer than the limit of %d MiB", MOST_LINE_BYTES >> 20);
    }
    reader->carried.length = 0;
    buffer_append(&reader->carried, text_from(buffer_text(text), whole));
    text->length = whole;
}

static bool fetch_block(void *context, void *job) {
    Reader *reader = context;
    RowBlock *block = &((Job *)job)->block;
    do {
        block->layout = &reader->layouts[reader->file_index];
        read_whole_rows(reader, block->layout, &block->text);
    } while (!block->text.length && open_next_file(reader));
    block->first_line = reader->next_line;
    block->line_count = count_bytes(buffer_text(&block->text), block->layout->newline);
    block->fraction_read =
        ((double)reader->file_index + source_fraction(reader->source)) / (double)reader->file_count;
    reader->next_line += block->line_count;
    return block->text.length > 0;
}

static void parse_block(void *context, void *job) {
    const Reader *reader = context;
    const Scan *scan = ((Job *)job)->scan = reader->scan;
    RowBlock *block = &((Job *)job)->block;
    row_block_parse(block, reader, scan);
    if (scan->digest && block->batch.row_count)
        scan->digest(scan->context, &block->batch);
}

static void take_block(void *context, void *job) {
    Reader *reader = context;
    const RowBlock *block = &((Job *)job)->block;
    if (block->batch.row_count)
        reader->scan->take(reader->scan->context, &block->batch);
    double rows = (double)(reader->rows_taken += block->batch.row_count);
    double total = block->fraction_read > 0 ? rows / block->fraction_read : 0;
    progress_report((Progress){"reading", "rows", rows, total, 0});
}

static void release_block(void *memory) {
    Job *job = memory;
    if (job->scan && job->scan->release)
        job->scan->release(job->block.batch.scratch);
    row_block_free(&job->block);
}

void reader_scan(Reader *reader, const Scan *scan) {
    reader->scan = scan;
    parallel_stages(
        &(Stages){reader, sizeof(Job), fetch_block, parse_block, take_block, release_block});
}
