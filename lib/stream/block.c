#include "stream/block.h"

#include "stream/dialect.h"
#include "stream/records.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

// Looking for repeats is given up if the first rows of a block show few.
enum { ROWS_ON_TRIAL = 2048, LEAST_REPEATS = ROWS_ON_TRIAL / 8 };

typedef struct {
    RowBlock *block;
    const Layout *layout;
    const Scan *scan;
    struct csv_parser csv;
    Row row;
    char *free_bytes;
    size_t field_count, rows_ended, name_count;
    bool has_text;
} Parser;

static __attribute__((noinline)) void keep_long_field(Parser *parser, char *kept, Text field) {
    if (field.length > MOST_FIELD_BYTES)
        fail_at(parser->row.place, "field %zu is longer than the limit of %d MiB",
                parser->field_count, MOST_FIELD_BYTES >> 20);
    memcpy(kept, field.bytes, field.length);
}

static void keep_field(void *bytes, size_t length, void *context) {
    Parser *parser = context;
    const Layout *layout = parser->layout;
    size_t index = parser->field_count++;
    parser->has_text |= length > 0;
    if (index >= layout->width)
        return;
    char *kept = parser->free_bytes;
    parser->free_bytes += length;
    parser->block->fields[layout->column_of[index]] = (Text){kept, length};
    parser->name_count += may_be_name(layout->known, (Text){bytes, length});
    if (length <= FIELD_SLACK)
        memcpy(kept, bytes, FIELD_SLACK);
    else
        keep_long_field(parser, kept, (Text){bytes, length});
}

static void count_row(int terminator, void *context) {
    (void)terminator;
    ((Parser *)context)->rows_ended++;
}

// Returns false for a row that holds no data.
static bool split_fields(Parser *parser, Text line) {
    const Layout *layout = parser->layout;
    parser->field_count = parser->rows_ended = parser->name_count = 0;
    parser->has_text = false;
    if (line.bytes[0] == BYTE_ORDER_MARK[0] && text_starts(line, BYTE_ORDER_MARK))
        line = text_from(line, strlen(BYTE_ORDER_MARK));
    if (csv_parse(&parser->csv, line.bytes, line.length, keep_field, count_row, parser) !=
        line.length)
        fail_at(parser->row.place,
                "field %zu has a misplaced quote: put the whole field in quotes, "
                "and double each quote inside it",
                parser->field_count + 1);
    // In a single column, "" is how a missing value is told from an empty row.
    if (!parser->has_text && (layout->width > 1 || parser->field_count != 1))
        return false;
    if (parser->rows_ended != 1)
        fail_at(parser->row.place, "found a stray line ending inside the row");
    if (parser->field_count != layout->width)
        fail_at(parser->row.place, "found %zu field%s, expected %zu as in the header",
                parser->field_count, parser->field_count == 1 ? "" : "s", layout->width);
    if (parser->name_count == 0)
        return true;
    RowKind kind = classify_row(layout->known, parser->row.fields, layout->header, layout->width);
    if (kind == HEADER_CHANGED)
        fail_at(parser->row.place, "found a header that differs from the first; name the files "
                                   "as arguments rather than joining them");
    if (kind == HEADER_REPEATED) {
        RowBlock *block = parser->block;
        RESERVE(block->joins, block->join_capacity, block->batch.join_count + 1);
        block->joins[block->batch.join_count++] = (uint32_t)block->batch.row_count;
    }
    return kind == ROW_OF_DATA;
}

static uint32_t decode_row(Parser *parser, Text line) {
    if (!split_fields(parser, line))
        return NONE;
    RowBlock *block = parser->block;
    const Scan *scan = parser->scan;
    scan->decode(scan->context, &parser->row, buffer_room(&block->records, scan->record_size));
    block->records.length += scan->record_size;
    uint32_t record = (uint32_t)block->batch.record_count++;
    block->repeats[record] = 0;
    return record;
}

static inline uint32_t recall_or_decode_row(Parser *parser, Text line) {
    RowBlock *block = parser->block;
    uint64_t hash = XXH3_64bits(line.bytes, line.length);
    uint32_t record = map_find(&block->seen, hash);
    if (record != NONE && text_equal(block->record_text[record], line))
        return record;
    record = decode_row(parser, line);
    if (record != NONE) {
        block->record_text[record] = line;
        map_intern(&block->seen, hash, record);
    }
    return record;
}

static void prepare(RowBlock *block, const Scan *scan) {
    if (block->line_count > block->line_capacity) {
        block->line_capacity = block->line_count + block->line_count / 4;
        RESIZE(block->record_text, block->line_capacity);
        RESIZE(block->repeats, block->line_capacity);
        RESIZE(block->order, block->line_capacity);
        RESIZE(block->line_offset, block->line_capacity);
    }
    if (!block->fields) {
        block->fields = NEW(Text, block->layout->width);
        block->batch.scratch = NEW(char, scan->scratch_size);
    }
    block->records.length = 0;
    map_clear(&block->seen);
    block->batch = (Batch){.repeats = block->repeats,
                           .order = block->order,
                           .file = block->layout->name,
                           .file_index = block->layout->index,
                           .first_line = block->first_line,
                           .line_offset = block->line_offset,
                           .scratch = block->batch.scratch};
}

void row_block_parse(RowBlock *block, const Reader *reader, const Scan *scan) {
    prepare(block, scan);
    const Layout *layout = block->layout;
    Text rest = buffer_text(&block->text);
    Parser parser = {.block = block,
                     .layout = layout,
                     .scan = scan,
                     .row = {block->fields, reader, {layout->name, 0}, layout->decimal_mark},
                     .free_bytes = buffer_room(&block->field_bytes, rest.length + FIELD_SLACK)};
    parser_open(&parser.csv, layout->separator);
    bool has_quotes = memchr(rest.bytes, CSV_QUOTE, rest.length), seeks_repeats = true;
    size_t rows = 0;
    for (uint32_t offset = 0; rest.length; offset++) {
        const char *end = memchr(rest.bytes, layout->newline, rest.length);
        Text line = {rest.bytes, (size_t)(end + 1 - rest.bytes)};
        block->line_offset[rows] = offset;
        parser.row.place.line = block->first_line + offset;
        if (has_quotes && count_bytes(line, CSV_QUOTE) % 2) {
            line.length = record_length(rest, layout->newline);
            offset += (uint32_t)count_bytes(line, layout->newline) - 1;
        }
        rest = text_from(rest, line.length);
        uint32_t record =
            seeks_repeats ? recall_or_decode_row(&parser, line) : decode_row(&parser, line);
        if (record == NONE)
            continue;
        block->order[rows++] = record;
        block->repeats[record]++;
        block->batch.row_count = rows;
        if (rows == ROWS_ON_TRIAL)
            seeks_repeats = rows - block->batch.record_count >= LEAST_REPEATS;
    }
    csv_free(&parser.csv);
    block->batch.records = block->records.bytes;
    block->batch.joins = block->joins;
}

void row_block_free(RowBlock *block) {
    free(block->text.bytes);
    free(block->batch.scratch);
    free(block->field_bytes.bytes);
    free(block->records.bytes);
    free(block->fields);
    free(block->record_text);
    free(block->repeats);
    free(block->order);
    free(block->joins);
    free(block->line_offset);
    map_free(&block->seen);
}
