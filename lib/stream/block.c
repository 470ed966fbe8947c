#include "stream/block.h"

#include "base/hints.h"
#include "stream/dialect.h"
#include "stream/records.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

// How much libcsv is given at once. Within a stretch, every byte might end a field.
enum { STRETCH_BYTES = 8 << 10 };

// Rows drawn from k kinds repeat about n^2 / 2k times among the first n. The search for repeats is
// judged at these two counts of rows, and given up if there seem to be too many kinds.
enum { FIRST_TRIAL = 256, SECOND_TRIAL = 2048, MOST_KINDS = 8192 };

typedef struct {
    RowBlock *block;
    const Layout *layout;
    const Scan *scan;
    struct csv_parser csv;
    Row row; // being read

    // Without quotes or padding, each field is followed by one byte, and needs no copying.
    bool has_quotes, copies_fields;
    char *next_byte, *row_bytes; // in the text itself, or among the copies
    const char *padded; // the first row that has padding; the rest of its stretch is passed over
    size_t fields_ended, rows_ended; // by the line endings within this record
    Text *next_field; // apart from next_byte, or gcc would advance both in a slow vector register
} Parser;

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

static bool is_data(Parser *parser) {
    const Layout *layout = parser->layout;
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

// Returns false for a record that holds no data.
static inline bool set_row(Parser *parser, const Text *fields, size_t count, size_t rows) {
    const Layout *layout = parser->layout;
    // In a single column, "" is how a missing value is told from an empty row.
    if (all_empty(fields, count) && (layout->width > 1 || count != 1))
        return false;
    if (rows != 1)
        fail_at(parser->row.place, "found a stray line ending inside the row");
    if (count != layout->width)
        fail_at(parser->row.place, "found %zu field%s, expected %zu as in the header", count,
                count == 1 ? "" : "s", layout->width);
    for (size_t i = 0; RARELY(layout->is_reordered) && i < count; i++)
        parser->block->reordered[layout->column_of[i]] = fields[i];
    parser->row.fields = layout->is_reordered ? parser->block->reordered : fields;
    return !RARELY(may_be_header(layout, parser->row.fields)) || is_data(parser);
}

static inline void add_row(Parser *parser, uint32_t record) {
    RowBlock *block = parser->block;
    size_t row = block->batch.row_count++;
    block->order[row] = record;
    block->line_offset[row] = (uint32_t)(parser->row.place.line - block->first_line);
}

static inline void decode_row(Parser *parser) {
    RowBlock *block = parser->block;
    const Scan *scan = parser->scan;
    char *decoded = buffer_room(&block->records, scan->record_size);
    block->records.length += scan->record_size;
    uint32_t record = (uint32_t)block->batch.record_count++;
    block->repeats[record] = 1;
    add_row(parser, record);
    scan->decode(scan->context, &parser->row, decoded);
}

static void point_at_field(void *bytes, size_t length, void *context) {
    (void)bytes;
    Parser *parser = context;
    char *start = parser->next_byte;
    parser->next_byte = start + length + 1;
    *parser->next_field++ = (Text){start, length};
}

static void copy_field(void *bytes, size_t length, void *context) {
    char *start = ((Parser *)context)->next_byte;
    point_at_field(bytes, length, context);
    start[length] = '\0';
    memcpy(start, bytes, length);
}

static inline void begin_record(Parser *parser) {
    parser->row_bytes = parser->next_byte;
    parser->next_field = parser->block->fields;
    parser->fields_ended = parser->rows_ended = 0;
}

static inline void end_record(Parser *parser, size_t count) {
    Text bytes = {parser->row_bytes, (size_t)(parser->next_byte - parser->row_bytes)};
    if (set_row(parser, parser->block->fields, count, parser->rows_ended)) {
        if (RARELY(bytes.length > MOST_FIELD_BYTES))
            check_lengths(parser);
        decode_row(parser);
    }
    parser->row.place.line++;
    if (parser->has_quotes && memchr(bytes.bytes, parser->layout->newline, bytes.length))
        parser->row.place.line += count_bytes(bytes, parser->layout->newline);
    begin_record(parser);
}

// Called for every CR and LF outside quotes. If libcsv dropped padding, the fields that were
// pointed at fall short of it.
static void end_line(int ending, void *context) {
    Parser *parser = context;
    if (RARELY(parser->padded))
        return;
    size_t count = (size_t)(parser->next_field - parser->block->fields);
    if (count > parser->fields_ended)
        parser->rows_ended++;
    else if (!parser->copies_fields)
        parser->next_byte++;
    parser->fields_ended = count;
    if (!parser->copies_fields && RARELY(parser->next_byte[-1] != ending))
        parser->padded = parser->row_bytes;
    else if (ending == parser->layout->newline)
        end_record(parser, count);
}

static void start_copying(Parser *parser) {
    RowBlock *block = parser->block;
    parser->copies_fields = true;
    parser->padded = NULL;
    parser->next_byte = buffer_room(&block->copies, block->text.length + FIELD_SLACK);
}

static void decode_records(Parser *parser, Text text) {
    if (text.bytes[0] == BYTE_ORDER_MARK[0] && text_starts(text, BYTE_ORDER_MARK))
        text = text_from(text, strlen(BYTE_ORDER_MARK));
    RESERVE(parser->block->fields, parser->block->field_capacity, text.length);
    if (!parser->copies_fields)
        parser->next_byte = (char *)text.bytes;
    begin_record(parser);
    if (csv_parse(&parser->csv, text.bytes, text.length,
                  parser->copies_fields ? copy_field : point_at_field, end_line,
                  parser) != text.length)
        fail_at(parser->row.place,
                "field %td has a misplaced quote: put the whole field in quotes, "
                "and double each quote inside it",
                parser->next_field - parser->block->fields + 1);
    if (parser->padded) {
        text = text_from(text, (size_t)(parser->padded - text.bytes));
        start_copying(parser);
        decode_records(parser, text);
    }
}

// Takes one record from the front of `rest`, and returns its length.
static inline size_t recall_or_decode(Parser *parser, Text rest) {
    RowBlock *block = parser->block;
    const char *end = memchr(rest.bytes, parser->layout->newline, rest.length);
    Text line = {rest.bytes, (size_t)(end + 1 - rest.bytes)};
    uint64_t hash = XXH3_64bits(line.bytes, line.length);
    uint32_t record = map_find(&block->seen, hash);
    if (record != NONE && text_equal(block->record_text[record], line)) {
        block->repeats[record]++;
        add_row(parser, record);
        parser->row.place.line++;
        return line.length;
    }
    record = (uint32_t)block->batch.record_count;
    size_t length = parser->has_quotes ? record_length(rest, parser->layout->newline) : line.length;
    decode_records(parser, (Text){rest.bytes, length});
    if (block->batch.record_count > record && length == line.length) {
        block->record_text[record] = line;
        map_intern(&block->seen, hash, record);
    }
    return length;
}

static bool repeats_are_few(const Batch *batch) {
    size_t rows = batch->row_count;
    return (rows == FIRST_TRIAL || rows == SECOND_TRIAL) &&
           rows - batch->record_count < rows * rows / (2 * MOST_KINDS);
}

// A byte order mark, where files were joined, is only looked for at the start of a stretch.
static size_t stretch_length(Text rest, char newline) {
    Text most = {rest.bytes, MIN(rest.length, STRETCH_BYTES)};
    const char *mark = memchr(most.bytes, BYTE_ORDER_MARK[0], most.length);
    if (mark && (mark = memmem(most.bytes, most.length, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK))))
        most.length = (size_t)(mark - most.bytes);
    size_t length = whole_records_length(most, newline);
    return length ? length : record_length(rest, newline);
}

static void prepare(RowBlock *block, const Scan *scan) {
    if (block->line_count > block->line_capacity) {
        block->line_capacity = block->line_count + block->line_count / 4;
        RESIZE(block->record_text, block->line_capacity);
        RESIZE(block->repeats, block->line_capacity);
        RESIZE(block->order, block->line_capacity);
        RESIZE(block->line_offset, block->line_capacity);
    }
    if (!block->reordered) {
        block->reordered = NEW(Text, block->layout->width);
        block->batch.scratch = NEW(char, scan->scratch_size);
    }
    block->records.length = 0;
    map_clear(&block->seen);
    block->batch = (Batch){.record_size = scan->record_size,
                           .repeats = block->repeats,
                           .order = block->order,
                           .file = block->layout->name,
                           .file_index = block->layout->index,
                           .first_line = block->first_line,
                           .line_offset = block->line_offset,
                           .scratch = block->batch.scratch};
}

void row_block_parse(RowBlock *block, const Reader *reader, const Scan *scan) {
    const Layout *layout = block->layout;
    refuse_nul(buffer_text(&block->text), (Place){layout->name, block->first_line},
               layout->newline);
    prepare(block, scan);
    buffer_room(&block->text, FIELD_SLACK);
    Text rest = buffer_text(&block->text);
    Parser parser = {.block = block,
                     .layout = layout,
                     .scan = scan,
                     .row = {NULL, reader, {layout->name, block->first_line}, layout->marks},
                     .has_quotes = memchr(rest.bytes, CSV_QUOTE, rest.length)};
    parser_open(&parser.csv, layout->separator);
    if (parser.has_quotes)
        start_copying(&parser);
    while (rest.length && !repeats_are_few(&block->batch))
        rest = text_from(rest, recall_or_decode(&parser, rest));
    for (size_t length; rest.length; rest = text_from(rest, length)) {
        length = stretch_length(rest, layout->newline);
        decode_records(&parser, (Text){rest.bytes, length});
    }
    csv_free(&parser.csv);
    block->batch.records = block->records.bytes;
    block->batch.joins = block->joins;
}

void row_block_free(RowBlock *block) {
    free(block->text.bytes);
    free(block->batch.scratch);
    free(block->copies.bytes);
    free(block->fields);
    free(block->records.bytes);
    free(block->reordered);
    free(block->record_text);
    free(block->repeats);
    free(block->order);
    free(block->joins);
    free(block->line_offset);
    map_free(&block->seen);
}
