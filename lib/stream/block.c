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
    bool copies_fields; // since quotes or padding have been met
    char *next_field;   // in the row itself, or among the copies
    size_t field_count, text_length, rows_ended;
} Parser;

// Most rows are their fields and one byte after each, so their fields need no copying.
static void point_at_field(void *bytes, size_t length, void *context) {
    (void)bytes;
    Parser *parser = context;
    size_t index = parser->field_count++;
    if (index < parser->layout->width)
        parser->block->fields[parser->layout->column_of[index]] =
            (Text){parser->next_field, length};
    parser->next_field += length + 1;
    parser->text_length += length;
}

static void copy_field(void *bytes, size_t length, void *context) {
    memcpy(((Parser *)context)->next_field, bytes, length);
    point_at_field(bytes, length, context);
}

static void count_row(int terminator, void *context) {
    (void)terminator;
    ((Parser *)context)->rows_ended++;
}

static void split_fields(Parser *parser, Text line) {
    parser->field_count = parser->text_length = parser->rows_ended = 0;
    if (!parser->copies_fields)
        parser->next_field = (char *)line.bytes;
    if (csv_parse(&parser->csv, line.bytes, line.length,
                  parser->copies_fields ? copy_field : point_at_field, count_row,
                  parser) != line.length)
        fail_at(parser->row.place,
                "field %zu has a misplaced quote: put the whole field in quotes, "
                "and double each quote inside it",
                parser->field_count + 1);
    if (parser->copies_fields || parser->field_count == 0)
        return;
    const char *end = line.bytes + line.length;
    if (parser->next_field != end - (line.length > 1 && end[-2] == '\r')) {
        parser->copies_fields = true;
        parser->next_field =
            buffer_room(&parser->block->field_bytes, parser->block->text.length + FIELD_SLACK);
        split_fields(parser, line);
    }
}

static void check_lengths(const Parser *parser) {
    for (size_t column = 0; column < parser->layout->width; column++)
        if (parser->row.fields[column].length > MOST_FIELD_BYTES)
            fail_at(parser->row.place,
                    "column '%.*s': the field is longer than the limit of %d MiB",
                    SHOWN(parser->layout->header[column]), MOST_FIELD_BYTES >> 20);
}

static inline bool may_be_header(const Layout *layout, const Text *fields) {
    Text last = fields[layout->width - 1], name = layout->header[layout->width - 1];
    // Most rows end in a number, which settles it.
    if (last.length && (unsigned char)(last.bytes[0] - '0') <= 9 && !text_equal(last, name))
        return false;
    bool has_name = false;
    for (size_t column = 0; column < layout->width; column++)
        has_name |= may_be_name(layout->known, fields[column]);
    return has_name;
}

// Returns false for a row that holds no data.
static bool read_row(Parser *parser, Text line) {
    const Layout *layout = parser->layout;
    if (line.bytes[0] == BYTE_ORDER_MARK[0] && text_starts(line, BYTE_ORDER_MARK))
        line = text_from(line, strlen(BYTE_ORDER_MARK));
    split_fields(parser, line);
    // In a single column, "" is how a missing value is told from an empty row.
    if (parser->text_length == 0 && (layout->width > 1 || parser->field_count != 1))
        return false;
    if (parser->rows_ended != 1)
        fail_at(parser->row.place, "found a stray line ending inside the row");
    if (parser->field_count != layout->width)
        fail_at(parser->row.place, "found %zu field%s, expected %zu as in the header",
                parser->field_count, parser->field_count == 1 ? "" : "s", layout->width);
    if (line.length > MOST_FIELD_BYTES)
        check_lengths(parser);
    if (!may_be_header(layout, parser->row.fields))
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
    if (!read_row(parser, line))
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

// A damaged disk leaves zeros, which would otherwise pass for part of a label.
static void refuse_nul(const RowBlock *block) {
    const char *start = block->text.bytes, *nul = memchr(start, '\0', block->text.length);
    if (!nul)
        return;
    size_t lines = count_bytes((Text){start, (size_t)(nul - start)}, block->layout->newline);
    fail_at((Place){block->layout->name, block->first_line + lines},
            "found a NUL byte, expected text: the file may be damaged");
}

void row_block_parse(RowBlock *block, const Reader *reader, const Scan *scan) {
    refuse_nul(block);
    prepare(block, scan);
    const Layout *layout = block->layout;
    buffer_room(&block->text, FIELD_SLACK);
    Text rest = buffer_text(&block->text);
    Parser parser = {.block = block,
                     .layout = layout,
                     .scan = scan,
                     .row = {block->fields, reader, {layout->name, 0}, layout->marks}};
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
