#include "world/format/matrix.h"

#include "stream/columns.h"
#include "stream/field.h"
#include "stream/numerals.h"
#include "world/builder.h"
#include "world/format/matrix_layout.h"
#include "world/rounding.h"

#include <ctype.h>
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

typedef struct {
    size_t column;
    double weight;
} Cell;

// One row of the file, with its cells that are not 0. A margin keeps its zeros too.
typedef struct {
    Text label;
    bool is_margin;
    int finest_digit;
    size_t count;
    Cell cells[];
} Line;

static void check_margin(const Reader *reader, Place place, Cell margin, double sum) {
    if (fabs(margin.weight - sum) > 0.02 * sum)
        fail_at(place,
                "column '%.*s': found %g, expected the cells' total of %g; if it belongs to a "
                "state, rename that",
                SHOWN(reader_name(reader, margin.column)), margin.weight, sum);
}

static void check_beyond_cells(const Matrix *matrix, const Row *row, double sum) {
    for (size_t column = matrix->end; column < reader_width(row->reader); column++) {
        if (!reader_name(row->reader, column).length && row->fields[column].length)
            fail_field(row, column, "nothing, since no state heads this column");
        if (!matrix_is_blank(row->fields[column]))
            check_margin(row->reader, row->place, (Cell){column, field_number(row, column)}, sum);
    }
}

// Dividing a row of zero counts by its sum leaves a row of NaN.
static bool all_missing(const Matrix *matrix, const Row *row) {
    for (size_t column = matrix->first; column < matrix->end; column++)
        if (!field_is_missing(row->fields[column]))
            return false;
    return true;
}

static void decode_line(void *context, const Row *row, void *record) {
    const Matrix *matrix = context;
    Line *line = record;
    *line = (Line){row->fields[0], .is_margin = matrix->first && matrix_is_margin(row->fields[0])};
    if (matrix->first && !line->label.length)
        fail_field(row, 0, "the state that this row of the matrix leaves");
    if (all_missing(matrix, row))
        return;
    double sum = 0;
    for (size_t column = matrix->first; column < matrix->end; column++) {
        Text field = row->fields[column];
        if (!field.length || (field.length == 1 && field.bytes[0] == '0' && !line->is_margin) ||
            (!isdigit((unsigned char)field.bytes[0]) && matrix_is_blank(field)))
            continue;
        int last_digit;
        double weight = field_probability(row, column, &last_digit);
        if (weight == 0 && !line->is_margin)
            continue;
        line->cells[line->count++] = (Cell){column, weight};
        line->finest_digit = finer_digit(line->finest_digit, last_digit);
        sum += weight;
    }
    if (!line->is_margin)
        check_beyond_cells(matrix, row, sum);
}

static void add_cell(Matrix *matrix, uint32_t row, Cell cell) {
    matrix->column_sum[cell.column] += cell.weight;
    matrix->fractional = matrix->fractional || cell.weight != floor(cell.weight);
    builder_add(
        &matrix->builder,
        (Outcome){.state = row, .next = cell.column - matrix->first, .weight = cell.weight});
}

static void take_line(Matrix *matrix, const Line *line, Place place) {
    const Cell *end = line->cells + line->count;
    if (line->is_margin) {
        for (const Cell *cell = line->cells; cell < end; cell++)
            check_margin(matrix->reader, place, *cell, matrix->column_sum[cell->column]);
        return;
    }
    if (matrix->first && labels_add(&matrix->row_labels, line->label) != matrix->row_count)
        fail_at(place, "the matrix has a second row for state '%.*s'", SHOWN(line->label));
    if (matrix->row_count > 2 * MOST_COLUMNS)
        fail_at(place, "the matrix has far more rows than columns");
    for (const Cell *cell = line->cells; cell < end; cell++)
        add_cell(matrix, matrix->row_count, *cell);
    matrix->builder.finest_digit = finer_digit(matrix->builder.finest_digit, line->finest_digit);
    matrix->row_count++;
}

static size_t line_size(const Matrix *matrix) {
    return sizeof(Line) + matrix->end * sizeof(Cell);
}

static void take_lines(void *context, const Batch *batch) {
    for (size_t i = 0; i < batch->row_count; i++)
        take_line(context, (Line *)((char *)batch->records + batch->order[i] * line_size(context)),
                  batch_place(batch, i));
}

static bool counts_from(Text label, uint64_t origin, uint64_t position) {
    uint64_t number;
    return parse_count(label, &number) && number == origin + position;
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
    builder->row_count = 0;
    for (size_t column = 0; column < matrix->end; column++) {
        Cell cell = {column, 0};
        int last_digit;
        if (parse_local_number(reader_name(matrix->reader, column), &cell.weight, &last_digit) &&
            cell.weight != 0) {
            add_cell(matrix, 0, cell);
            builder->finest_digit = finer_digit(builder->finest_digit, last_digit);
        }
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

// The first row of the file that leads to another state, if there is one.
static void choose_start(Builder *builder) {
    for (size_t i = 0; i < builder->row_count && !builder->start_count; i++)
        if (builder->rows[i].next != builder->rows[i].state)
            builder_add_start(builder, builder->rows[i].state, 1);
}

Model *matrix_read(Reader *reader, bool keeps_loops) {
    MatrixLayout layout = matrix_layout(reader);
    Matrix matrix = {reader, layout.first, layout.end, .column_sum = NEW(double, layout.end)};
    reader_scan(reader, &(Scan){.context = &matrix,
                                .record_size = line_size(&matrix),
                                .decode = decode_line,
                                .take = take_lines});
    name_states(&matrix);
    labels_free(&matrix.row_labels);
    bool counts = holds_counts(&matrix);
    free(matrix.column_sum);
    if (!keeps_loops)
        drop_absorbing_rows(&matrix.builder, counts);
    choose_start(&matrix.builder);
    return (counts ? builder_log : builder_model)(&matrix.builder, reader_file(reader));
}
