#include "stream/terminal.h"

#include "base/number.h"
#include "stream/list.h"
#include "stream/records.h"

enum { GAP = 2, WIDEST_COLUMN = 60 };

static void append_escaped(Buffer *shown, Text text) {
    shown->length += text_escape(text, buffer_room(shown, ESCAPE_GROWTH * text.length));
}

static void append_spaces(Buffer *shown, size_t count) {
    memset(buffer_room(shown, count), ' ', count);
    shown->length += count;
}

// Counts characters, not bytes. Uses the end of `scratch`, and leaves it as it was.
static size_t shown_width(Text text, Buffer *scratch) {
    char *escaped = buffer_room(scratch, ESCAPE_GROWTH * text.length);
    size_t width = 0;
    for (size_t i = text_escape(text, escaped); i-- > 0;)
        width += (escaped[i] & 0xC0) != 0x80;
    return width;
}

static bool next_row(Text *rows, List *fields) {
    Text row = {rows->bytes, record_length(*rows, '\n')};
    *rows = text_from(*rows, row.length);
    return row.length && list_split(fields, row, ',');
}

static void measure(Alignment *alignment, const List *fields, Buffer *scratch) {
    for (size_t i = 0; i < fields->count; i++) {
        if (i == alignment->column_count) {
            RESIZE(alignment->columns, ++alignment->column_count);
            memset(&alignment->columns[i], 0, sizeof *alignment->columns);
        }
        double number;
        size_t width = MIN(shown_width(fields->items[i], scratch), WIDEST_COLUMN);
        alignment->columns[i].width = MAX(alignment->columns[i].width, width);
        alignment->columns[i].numeric |= parse_number(fields->items[i], &number);
    }
}

static void show_row(const Alignment *alignment, const List *fields, Buffer *shown) {
    size_t owed = 0; // spaces, which are not written at the end of a line
    for (size_t i = 0; i < fields->count; i++) {
        size_t width = shown_width(fields->items[i], shown), column = alignment->columns[i].width;
        size_t padding = column - MIN(width, column);
        size_t before = alignment->columns[i].numeric ? padding : 0;
        owed += before;
        if (width) {
            append_spaces(shown, owed);
            append_escaped(shown, fields->items[i]);
            owed = 0;
        }
        owed += padding - before + GAP;
    }
    buffer_append(shown, text_of("\n"));
}

void show_aligned(Alignment *alignment, Text rows, Buffer *shown) {
    List fields = {0};
    for (Text rest = rows; next_row(&rest, &fields);)
        measure(alignment, &fields, shown);
    for (Text rest = rows; next_row(&rest, &fields);)
        show_row(alignment, &fields, shown);
    list_free(&fields);
}

void show_plain(Text lines, Buffer *shown) {
    while (lines.length) {
        append_escaped(shown, text_cut(&lines, '\n'));
        buffer_append(shown, text_of("\n"));
    }
}
