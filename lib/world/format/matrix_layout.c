// Whether a CSV file is a matrix, and which of its columns hold cells.
#include "world/format/matrix_layout.h"

#include "stream/field.h"
#include "stream/numerals.h"

bool matrix_is_blank(Text cell) {
    static const char *const blanks[] = {"", "-", "--", ".", "\u2013", "\u2014"};
    for (size_t i = 0; i < COUNT_OF(blanks); i++)
        if (text_equal(cell, text_of(blanks[i])))
            return true;
    return false;
}

static bool looks_like_cell(Text text) {
    double value;
    int last_digit;
    return parse_local_number(text, &value, &last_digit) || matrix_is_blank(text) ||
           field_is_missing(text);
}

static bool named_any(Text name, const char *names) {
    for (Text rest = text_of(names); rest.length;)
        if (names_match(name, text_cut(&rest, '|')))
            return true;
    return false;
}

bool matrix_is_margin(Text name) {
    return named_any(name, "total|grand total|sum|all");
}

// How many of the preview's rows begin with the name of a later column.
static size_t rows_named_by_columns(const Reader *reader) {
    size_t named = 0;
    for (size_t row = 0; row < reader_preview_count(reader); row++) {
        size_t column = 1;
        while (column < reader_width(reader) &&
               !names_match(reader_preview(reader, row)[0], reader_name(reader, column)))
            column++;
        named += column < reader_width(reader);
    }
    return named;
}

// Without the columns that separators at the ends of lines make.
static size_t filled_width(const Reader *reader) {
    size_t width = reader_width(reader);
    while (width > 1 && !reader_name(reader, width - 1).length)
        width--;
    return width;
}

static bool has_row_labels(const Reader *reader) {
    if (!looks_like_cell(reader_name(reader, 0)) && reader_width(reader) > 2 &&
        looks_like_cell(reader_name(reader, 1)) && looks_like_cell(reader_name(reader, 2)))
        return true;
    return !reader_name(reader, 0).length || !looks_like_cell(reader_preview(reader, 0)[0]) ||
           named_any(reader_name(reader, 0), "state|from|from state|from/to|from\\to");
}

bool matrix_recognises(const Reader *reader) {
    size_t width = filled_width(reader), rows = reader_preview_count(reader);
    if (width < 2 || rows == 0 || rows > 2 * width)
        return false;
    for (size_t column = 0; column < width; column++) {
        Text name = reader_name(reader, column);
        if (named_any(name, "action|next state|to state|probability") ||
            text_starts(name, "state.") || (column > 0 && named_any(name, "state|from state")))
            return false;
    }
    bool labelled = has_row_labels(reader);
    if (labelled && 2 * rows_named_by_columns(reader) >= rows)
        return true;
    size_t strays = 0; // a few are faults to locate, and a column of them is a table's
    for (size_t row = 0; row < rows; row++)
        for (size_t column = labelled; column < width; column++)
            strays += !looks_like_cell(reader_preview(reader, row)[column]);
    if (2 * strays > rows)
        return false;
    if (labelled) // by row numbers, as R and pandas write them
        return !reader_name(reader, 0).length && (rows == width - 1 || rows >= 100);
    return rows <= width && (2 * rows >= width || rows >= 100);
}

MatrixLayout matrix_layout(const Reader *reader) {
    size_t width = filled_width(reader);
    bool has_margin = width > 2 && matrix_is_margin(reader_name(reader, width - 1));
    return (MatrixLayout){has_row_labels(reader), width - has_margin};
}
