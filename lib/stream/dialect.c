#include "stream/dialect.h"

#include "base/error.h"
#include "stream/numerals.h"
#include "stream/reader.h"
#include "stream/records.h"

enum { SAMPLE_BYTES = 64 << 10, SAMPLE_LINES = 8, MOST_TITLE_ROWS = 50, SURVEYED_ROWS = 80 };

// The text still to be looked at, and the number of its first line.
typedef struct {
    Text text;
    uint64_t line;
    char separator, newline;
} Cursor;

// What one row that is not empty looks like under one separator.
typedef struct {
    Cursor start;
    size_t width, filled_width, numbers;
    bool starts_with_number, has_key, is_comment, after_blank;
} Shape;

typedef struct {
    Shape rows[SURVEYED_ROWS];
    size_t count, header, agreeing;
} Survey;

static bool is_number(Text text) {
    double value;
    int last_digit;
    return parse_local_number(text, &value, &last_digit);
}

// A title may hold a stray quote. Such a row, or one with too many fields, counts as one field.
static void next_row(Cursor *cursor, List *fields) {
    Text row = {cursor->text.bytes, record_length(cursor->text, cursor->newline)};
    if (!list_split(fields, row, cursor->separator)) {
        Text rest = row, line = text_cut(&rest, cursor->newline);
        row.length -= rest.length;
        RESERVE(fields->items, fields->capacity, 1);
        fields->items[0] = text_trim(line);
        fields->count = 1;
    }
    cursor->line += count_bytes(row, cursor->newline);
    cursor->text = text_from(cursor->text, row.length);
}

// NumPy writes its header as a comment.
static Text uncommented(Text name) {
    return text_starts(name, "# ") ? text_from(name, 2) : name;
}

static bool is_key(Text name, const char *key) {
    name = uncommented(name);
    return key &&
           (names_match(name, text_of(key)) || names_match(text_cut(&name, '.'), text_of(key)));
}

static void survey_rows(Survey *survey, Cursor cursor, const char *key) {
    List fields = {0};
    bool after_blank = false;
    for (survey->count = 0; cursor.text.length && survey->count < SURVEYED_ROWS;) {
        Shape shape = {.start = cursor, .after_blank = after_blank};
        next_row(&cursor, &fields);
        if ((after_blank = all_empty(fields.items, fields.count)))
            continue;
        shape.width = fields.count;
        shape.is_comment = text_starts(fields.items[0], "# ");
        shape.starts_with_number = is_number(fields.items[0]);
        for (size_t i = 0; i < MIN(fields.count, MOST_COLUMNS); i++) {
            shape.filled_width = fields.items[i].length ? i + 1 : shape.filled_width;
            shape.numbers += is_number(fields.items[i]);
            shape.has_key |= is_key(fields.items[i], key);
        }
        survey->rows[survey->count++] = shape;
    }
    list_free(&fields);
}

// A header that is merely too short for its rows must never pass for a title, or the first row of
// data would be lost. So a title of several cells needs a second sign.
static bool is_title_of(const Shape *above, const Shape *header) {
    bool all_text = header->numbers == 0, set_apart = all_text && header->after_blank;
    bool heads_numbers = all_text && header[1].numbers > 0;
    if (above->is_comment)
        return all_text;
    if (above->filled_width >= header->filled_width)
        return above->filled_width == 1 && set_apart && heads_numbers;
    return above->filled_width == 1 || set_apart || heads_numbers;
}

static bool is_header_under_titles(const Survey *survey, size_t row) {
    const Shape *header = &survey->rows[row];
    if (row + 1 == survey->count || header[1].width != header->width ||
        header->starts_with_number || header->is_comment)
        return false;
    for (size_t i = 0; i < row; i++)
        if (!is_title_of(&survey->rows[i], header))
            return false;
    return true;
}

// The key may also be a word of a title, or a label in a table whose header lacks it.
static bool is_header_by_key(const Survey *survey, size_t row) {
    const Shape *first = survey->rows, *shape = &first[row], *last = &first[survey->count - 1];
    bool is_title = shape->filled_width == 1 && last->filled_width > 1;
    bool heads_numbers = shape < last && shape[1].numbers > 0;
    bool is_data = row > 0 && !shape->after_blank && !first->is_comment &&
                   first->filled_width >= MAX(shape->filled_width, 2) &&
                   (shape->numbers > 0 || !heads_numbers);
    return shape->has_key && !is_title && !is_data;
}

static size_t find_header(const Survey *survey) {
    size_t searched = MIN(survey->count, MOST_TITLE_ROWS);
    for (size_t row = 0; row < searched; row++)
        if (is_header_by_key(survey, row))
            return row;
    for (size_t row = 1; row < searched; row++)
        if (is_header_under_titles(survey, row))
            return row;
    return 0;
}

// The separator that finds the key wins, then the one under which most rows agree with the header.
static size_t merit(Survey *survey) {
    survey->header = find_header(survey);
    const Shape *header = &survey->rows[survey->header];
    size_t agreeing = 0;
    for (size_t row = survey->header; row < survey->count; row++)
        agreeing += survey->rows[row].width == header->width ||
                    (row > survey->header && survey->rows[row].width == header->width + 1);
    if (header->width == 1 || (!header->has_key && 2 * agreeing <= survey->count - survey->header))
        return 0;
    return agreeing + (header->has_key ? SURVEYED_ROWS : 0);
}

// Returns a cursor at the header. Commas lose a tie, since they also stand inside numbers.
static Cursor locate_header(Text sample, char newline, const char *key, const char *file) {
    Survey survey;
    Cursor best = {0};
    size_t best_merit = 0;
    bool quoted_by_r = sample.length && memmem(sample.bytes, MIN(sample.length, 256), "\" \"", 3);
    for (const char *separator = quoted_by_r ? "\t;,| " : "\t;,|"; *separator; separator++) {
        if (*separator != ',' && !memchr(sample.bytes, *separator, sample.length))
            continue;
        survey_rows(&survey, (Cursor){sample, 1, *separator, newline}, key);
        if (survey.count == 0)
            fail("%s: it is empty, expected a header and rows", file);
        size_t found = merit(&survey);
        if (found > best_merit || (*separator == ',' && best_merit == 0)) {
            best = survey.rows[survey.header].start;
            best_merit = found;
        }
    }
    return best;
}

// Whole lines from the start of the source: enough to judge by, even if they are very long.
static Text take_sample(Source *source, char *newline) {
    for (size_t wanted = SAMPLE_BYTES;; wanted *= 4) {
        Text sample = source_peek(source, wanted);
        bool is_all = sample.length < wanted;
        sample.length = MIN(sample.length, wanted); // the same however a pipe delivers it
        if (memchr(sample.bytes, '\0', MIN(sample.length, 1024)))
            fail("%s: found a NUL byte, so it is not text: expected CSV, plain or gzip; export a "
                 "spreadsheet or an archive as CSV in UTF-8",
                 source_name(source));
        size_t feeds = count_bytes(sample, '\n'), returns = count_bytes(sample, '\r');
        *newline = returns > 2 * feeds + 1 ? '\r' : '\n';
        if (is_all)
            return sample;
        if (MAX(feeds, returns) >= SAMPLE_LINES || wanted >= MOST_LINE_BYTES) {
            const char *last = memrchr(sample.bytes, *newline, sample.length);
            if (!last)
                fail("%s:1: the line is longer than the limit of %d MiB", source_name(source),
                     MOST_LINE_BYTES >> 20);
            return (Text){sample.bytes, (size_t)(last + 1 - sample.bytes)};
        }
    }
}

static void read_preview(Dialect *dialect, Cursor cursor) {
    while (cursor.text.length && dialect->preview_count < PREVIEW_ROWS) {
        List *fields = &dialect->preview[dialect->preview_count];
        Text row = {cursor.text.bytes, record_length(cursor.text, cursor.newline)};
        if (!list_split(fields, row, cursor.separator))
            return; // the scan reports it
        dialect->preview_count += !all_empty(fields->items, fields->count);
        cursor.text = text_from(cursor.text, row.length);
    }
}

// R's write.table leaves its row names out of the header, and some programs end the header, or
// else every row, with a separator.
static void fit_names_to_rows(Dialect *dialect, bool rows_start_quoted) {
    List *names = &dialect->names;
    size_t width = dialect->preview_count ? dialect->preview[0].count : names->count;
    bool rows_end_empty = true, rows_are_numbered = rows_start_quoted;
    for (size_t row = 0; row < dialect->preview_count; row++) {
        const List *fields = &dialect->preview[row];
        if (fields->count != width)
            return;
        rows_end_empty &= fields->items[width - 1].length == 0;
        rows_are_numbered &= fields->items[0].length > 0;
    }
    if (width < names->count && all_empty(names->items + width, names->count - width))
        names->count = width;
    if (width == names->count + 1 && (rows_end_empty || rows_are_numbered)) {
        size_t at = rows_end_empty ? names->count : 0;
        RESERVE(names->items, names->capacity, width);
        memmove(names->items + at + 1, names->items + at, (names->count++ - at) * sizeof(Text));
        names->items[at] = text_of("");
    }
}

// A point wins over a comma, since "1,2" may be a label.
static char surer_mark(char mark, char other) {
    return mark == '.' || !other ? mark : other;
}

static void find_decimal_marks(Dialect *dialect) {
    char in_file = 0;
    dialect->marks = NEW(DecimalMark, dialect->names.count);
    for (size_t i = 0; i < dialect->names.count; i++) {
        char *in_column = &dialect->marks[i].mark;
        for (size_t row = 0; row < dialect->preview_count && *in_column != '.'; row++)
            *in_column = surer_mark(*in_column, certain_mark(dialect->preview[row].items[i]));
        in_file = surer_mark(in_file, *in_column);
    }
    if (dialect->separator == ',' || (!in_file && dialect->separator != ';'))
        in_file = '.';
    for (size_t i = 0; i < dialect->names.count; i++) {
        DecimalMark *column = &dialect->marks[i];
        *column = (DecimalMark){column->mark ? column->mark : in_file, column->mark != 0};
    }
}

void dialect_read(Dialect *dialect, Source *source, const char *key_column) {
    Text sample = take_sample(source, &dialect->newline);
    Cursor cursor = locate_header(sample, dialect->newline, key_column, source_name(source));
    Place place = {source_name(source), cursor.line};
    Text header = {cursor.text.bytes, record_length(cursor.text, cursor.newline)};
    dialect->separator = cursor.separator;
    if (!list_split(&dialect->names, header, cursor.separator) || dialect->names.count == 0)
        fail_at(place, "the header has a quote that is misplaced or never closed");
    if (dialect->names.count > MOST_COLUMNS)
        fail_at(place, "there are %zu columns, and the limit is %d", dialect->names.count,
                MOST_COLUMNS);
    dialect->names.items[0] = uncommented(dialect->names.items[0]);

    cursor.text = text_from(cursor.text, header.length);
    dialect->data_line = cursor.line += count_bytes(header, cursor.newline);
    read_preview(dialect, cursor);
    fit_names_to_rows(dialect, text_starts(header, "\"") && text_starts(cursor.text, "\""));
    for (size_t row = 0; row < dialect->preview_count; row++)
        if (dialect->preview[row].count != dialect->names.count)
            dialect->preview_count = row; // the scan reports it
    find_decimal_marks(dialect);
    source_skip(source, (size_t)(cursor.text.bytes - sample.bytes));
}

void dialect_free(Dialect *dialect) {
    list_free(&dialect->names);
    free(dialect->marks);
    for (size_t row = 0; row < PREVIEW_ROWS; row++)
        list_free(&dialect->preview[row]);
}
