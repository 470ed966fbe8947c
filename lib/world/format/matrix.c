#include "world/format/matrix.h"

#include "stream/columns.h"
#include "stream/field.h"
#include "stream/numerals.h"
#include "world/builder.h"
#include "world/rounding.h"

#include <math.h>

// Cells are kept by their position until the last row has shown what the rows and columns mean.
typedef struct {
    const Reader *reader;
    size_t first, end; // the columns that hold cells
    Labels row_labels; // none if `first` is 0
    uint32_t row_count;
    Builder builder;
    bool fractional;
    double *column_sum; // by column of the file
} Matrix;

static bool is_blank(Text cell) {
    static const char *const blanks[] = {"", "-", "--", ".", "\u2013", "\u2014"};
    for (size_t i = 0; i < COUNT_OF(blanks); i++)
        if (text_equal(cell, text_of(blanks[i])))
            return true;
    return false;
}

static bool looks_like_cell(Text text) {
    double value;
    int last_digit;
    return parse_local_number(text, &value, &last_digit) || is_blank(text) ||
           field_is_missing(text);
}

static bool named_any(Text name, const char *names) {
    for (Text rest = text_of(names); rest.length;)
        if (names_match(name, text_cut(&rest, '|')))
            return true;
    return false;
}

// What spreadsheets, R and pandas call a row or column of sums.
static bool is_margin(Text name) {
    return named_any(name, "total|grand total|sum|all");
}

static bool counts_from(Text label, uint64_t origin, uint64_t position) {
    uint64_t number;
    return parse_count(label, &number) && number == origin + position;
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

static void add_cell(Matrix *matrix, size_t column, double weight, int last_digit) {
    if (weight == 0)
        return;
    matrix->column_sum[column] += weight;
    matrix->fractional |= weight != floor(weight);
    matrix->builder.finest_digit = finer_digit(matrix->builder.finest_digit, last_digit);
    builder_add(
        &matrix->builder,
        (Outcome){.state = matrix->row_count, .next = column - matrix->first, .weight = weight});
}

// Dividing a row of zero counts by its sum leaves a row of NaN.
static bool all_missing(const Matrix *matrix, const Row *row) {
    for (size_t column = matrix->first; column < matrix->end; column++)
        if (!field_is_missing(row->fields[column]))
            return false;
    return true;
}

static void check_margin(const Row *row, size_t column, double sum) {
    if (!is_blank(row->fields[column]) && fabs(field_number(row, column) - sum) > 0.02 * sum)
        fail_field(row, column, "a total of the cells; if it belongs to a state, rename that");
}

static void read_cells(Matrix *matrix, const Row *row) {
    double sum = 0;
    for (size_t column = matrix->first; column < matrix->end; column++) {
        if (is_blank(row->fields[column]))
            continue;
        int last_digit;
        double weight = field_probability(row, column, &last_digit);
        add_cell(matrix, column, weight, last_digit);
        sum += weight;
    }
    for (size_t column = matrix->end; column < reader_width(matrix->reader); column++) {
        if (reader_name(matrix->reader, column).length)
            check_margin(row, column, sum);
        else if (row->fields[column].length)
            fail_field(row, column, "nothing, since no state heads this column");
    }
}

static void read_row(void *context, const Row *row) {
    Matrix *matrix = context;
    if (matrix->first) {
        Text label = row->fields[0];
        if (is_margin(label)) {
            for (size_t column = 1; column < matrix->end; column++)
                check_margin(row, column, matrix->column_sum[column]);
            return;
        }
        if (!label.length)
            fail_field(row, 0, "the state that this row of the matrix leaves");
        if (labels_add(&matrix->row_labels, label) != matrix->row_count)
            fail_at(row->place, "the matrix has a second row for state '%.*s'", SHOWN(label));
    }
    if (matrix->row_count > 2 * MOST_COLUMNS)
        fail_at(row->place, "the matrix has far more rows than columns");
    if (!all_missing(matrix, row))
        read_cells(matrix, row);
    matrix->row_count++;
}

// Whether the first line is a row of probabilities or percentages, and so no header.
static bool header_is_row(const Matrix *matrix) {
    double sum = 0, value;
    int last_digit;
    bool numbers_states = true;
    for (size_t column = 0; column < matrix->end; column++) {
        Text name = reader_name(matrix->reader, column);
        if (!parse_local_number(name, &value, &last_digit) || value < 0)
            return false;
        sum += value;
        numbers_states &= counts_from(name, 0, column);
    }
    return !numbers_states && (fabs(sum - 1) <= 0.02 || fabs(sum - 100) <= 2);
}

static void take_header_as_row(Matrix *matrix) {
    Builder *builder = &matrix->builder;
    size_t later_count = builder->row_count;
    Outcome *later = COPY(builder->rows, later_count);
    builder->row_count = matrix->row_count = 0;
    for (size_t column = 0; column < matrix->end; column++) {
        double weight;
        int last_digit;
        if (parse_local_number(reader_name(matrix->reader, column), &weight, &last_digit))
            add_cell(matrix, column, weight, last_digit);
        labels_add_integer(&builder->states, (int64_t)column + 1);
    }
    for (size_t i = 0; i < later_count; i++) {
        later[i].state++;
        builder_add(builder, later[i]);
    }
    free(later);
}

// Like any column's name, a state's may differ in case from its row's label.
static Text column_state(const Matrix *matrix, size_t column) {
    Text name = reader_name(matrix->reader, column);
    if (labels_find(&matrix->row_labels, name) != NONE)
        return name;
    for (uint32_t row = 0; row < matrix->row_labels.count; row++) {
        Text label = labels_text(&matrix->row_labels, row);
        if (label.length == name.length && !strncasecmp(label.bytes, name.bytes, name.length) &&
            column_find(matrix->reader, label) == column)
            return label;
    }
    return name;
}

static void name_columns(Matrix *matrix) {
    for (size_t column = matrix->first; column < matrix->end; column++) {
        Text name = column_state(matrix, column);
        if (!name.length || labels_add(&matrix->builder.states, name) != column - matrix->first)
            fail("%s: column %zu of the matrix is headed '%.*s', expected a state of its own",
                 reader_file(matrix->reader), column + 1, SHOWN(name));
    }
}

// Whether the rows' labels only count them, from 0 or 1, and are not the columns' names.
static bool rows_only_numbered(const Matrix *matrix) {
    bool from_0 = true, from_1 = true, all_named = true;
    for (uint32_t row = 0; row < matrix->row_count; row++) {
        Text label = labels_text(&matrix->row_labels, row);
        from_0 &= counts_from(label, 0, row);
        from_1 &= counts_from(label, 1, row);
        all_named &= labels_find(&matrix->builder.states, label) != NONE;
    }
    // Counts from states 1, 2, 3 into states 2, 3, 4 look the same, and mean what they say.
    uint64_t number;
    bool numeric_columns = parse_count(labels_text(&matrix->builder.states, 0), &number);
    if (!(from_0 || from_1) || all_named || matrix->row_count != matrix->builder.states.count)
        return false;
    if (numeric_columns && !reader_name(matrix->reader, 0).length)
        fail("%s: the rows and columns of the matrix are numbered differently; head the first "
             "column 'state' if it holds states, or remove it if it only counts rows",
             reader_file(matrix->reader));
    return !numeric_columns;
}

// A row without a column is a state that nothing enters, as in a cross-table of counts. But it may
// as well be another name for a column without a row.
static uint32_t state_without_column(Matrix *matrix, Text label) {
    Labels *states = &matrix->builder.states;
    for (uint32_t state = 0; state < matrix->end - matrix->first; state++) {
        Text name = labels_text(states, state);
        bool near = matrix->fractional || names_match(name, label) ||
                    (label.length > 3 && label.bytes[label.length - 1] > '9' &&
                     edit_distance(name, label) <= 1);
        if (near && labels_find(&matrix->row_labels, name) == NONE)
            fail("%s: the matrix has a row '%.*s' and a column '%.*s'; spell them alike, or add "
                 "a column for the one and a row for the other",
                 reader_file(matrix->reader), SHOWN(label), SHOWN(name));
    }
    note("%s: the matrix has no column '%.*s', so nothing enters that state",
         reader_file(matrix->reader), SHOWN(label));
    return labels_add(states, label);
}

static void match_rows_to_columns(Matrix *matrix) {
    Builder *builder = &matrix->builder;
    uint32_t *state = NEW(uint32_t, matrix->row_count);
    for (uint32_t row = 0; row < matrix->row_count; row++) {
        Text label = labels_text(&matrix->row_labels, row);
        state[row] = labels_find(&builder->states, label);
        if (state[row] == NONE)
            state[row] = state_without_column(matrix, label);
    }
    for (size_t i = 0; i < builder->row_count; i++)
        builder->rows[i].state = state[builder->rows[i].state];
    free(state);
}

static void name_states(Matrix *matrix) {
    size_t size = matrix->end - matrix->first;
    if (!matrix->first && matrix->row_count + 1 == size && header_is_row(matrix)) {
        take_header_as_row(matrix);
        return;
    }
    if (!matrix->first && matrix->row_count != size)
        fail("%s: found %u rows under %zu columns, expected a table with a 'state' column, or a "
             "square matrix under a header of states; label its rows to leave some out",
             reader_file(matrix->reader), matrix->row_count, size);
    name_columns(matrix);
    if (matrix->first && !rows_only_numbered(matrix))
        match_rows_to_columns(matrix);
}

// Whether every sum that is not 0 is 1, or every one 100, to within that share of it.
static bool all_whole(const double *sums, size_t count, double slack) {
    bool ones = true, hundreds = true;
    for (size_t i = 0; i < count; i++) {
        ones &= sums[i] == 0 || fabs(sums[i] - 1) <= slack;
        hundreds &= sums[i] == 0 || fabs(sums[i] / 100 - 1) <= slack;
    }
    return ones || hundreds;
}

// Whole numbers are counts, unless they add up as probabilities or percentages do.
static bool holds_counts(const Matrix *matrix) {
    const Builder *builder = &matrix->builder;
    double *row_sum = NEW(double, builder->states.count);
    for (size_t i = 0; i < builder->row_count; i++)
        row_sum[builder->rows[i].state] += builder->rows[i].weight;
    if (!all_whole(row_sum, builder->states.count, 0.02) &&
        all_whole(matrix->column_sum, matrix->end, matrix->fractional ? 0.02 : 0))
        fail("%s: the matrix's columns sum to 1 or 100, and its rows do not; transpose it, so "
             "that each row says where one state leads",
             reader_file(matrix->reader));
    bool counts = !matrix->fractional && !all_whole(row_sum, builder->states.count, 0);
    free(row_sum);
    return counts;
}

// A state that only stays where it is ends the episode, as one with no row does.
static void drop_absorbing_rows(Builder *builder, bool counts) {
    size_t kept = 0;
    for (size_t i = 0; i < builder->row_count; i++) {
        Outcome cell = builder->rows[i];
        bool whole = counts || cell.weight == 1 || cell.weight == 100;
        bool alone = (i == 0 || builder->rows[i - 1].state != cell.state) &&
                     (i + 1 == builder->row_count || builder->rows[i + 1].state != cell.state);
        if (cell.state != cell.next || !alone || !whole)
            builder->rows[kept++] = cell;
    }
    if (kept)
        builder->row_count = kept;
}

Model *matrix_read(Reader *reader) {
    size_t width = filled_width(reader);
    Matrix matrix = {.reader = reader, .first = has_row_labels(reader), .end = width};
    matrix.end -= width > 2 && is_margin(reader_name(reader, width - 1));
    matrix.column_sum = NEW(double, width);
    reader_each(reader, read_row, &matrix);
    name_states(&matrix);
    labels_free(&matrix.row_labels);

    bool counts = holds_counts(&matrix);
    free(matrix.column_sum);
    drop_absorbing_rows(&matrix.builder, counts);
    return (counts ? builder_log : builder_model)(&matrix.builder, reader_file(reader));
}
