#include "summary/roles.h"

#include "stream/field.h"
#include "stream/list.h"
#include "stream/numerals.h"

static ColumnSet named_columns(const Reader *reader, const char *option, const char *names,
                               bool *used) {
    List list = list_of_option(option, names);
    ColumnSet set = {NEW(size_t, list.count), list.count};
    for (size_t i = 0; i < list.count; i++) {
        set.columns[i] = column_require(reader, list.items[i]);
        used[set.columns[i]] = true;
    }
    list_free(&list);
    return set;
}

static size_t named_column(const Reader *reader, const char *name, bool *used) {
    if (!name || strcmp(name, "none") == 0)
        return NO_COLUMN;
    size_t column = column_require(reader, text_of(name));
    used[column] = true;
    return column;
}

static size_t unused_column(const Reader *reader, const char *name, const bool *used) {
    size_t column = column_find(reader, text_of(name));
    return column != NO_COLUMN && !used[column] ? column : NO_COLUMN;
}

static void assume_weight(Roles *roles, const Reader *reader, bool *used) {
    size_t count = unused_column(reader, "count", used);
    if (count != NO_COLUMN)
        fail("%s: column '%.*s' may say how many times each row was seen; say --weight '%.*s' if "
             "it does, or else --weight none",
             reader_file(reader), SHOWN(reader_name(reader, count)),
             SHOWN(reader_name(reader, count)));
    roles->weight = unused_column(reader, "probability", used);
    roles->weight_assumed = roles->weight != NO_COLUMN;
    if (roles->weight_assumed)
        used[roles->weight] = true;
}

static Kind kind_in_preview(const Reader *reader, size_t column) {
    Kind kind = KIND_UNDECIDED;
    for (size_t row = 0; row < reader_preview_count(reader); row++) {
        Text field = reader_preview(reader, row)[column];
        double value;
        int last_digit;
        if (field_is_missing(field))
            continue;
        if (parse_local_number(field, &value, &last_digit))
            return KIND_NUMBERS;
        kind = KIND_TEXT;
    }
    return kind;
}

// A column without a name holds the row numbers of R or pandas.
static void measure_the_rest(Roles *roles, const Reader *reader, const bool *used) {
    roles->text.columns = NEW(size_t, reader_width(reader));
    for (size_t column = 0; column < reader_width(reader); column++) {
        if (used[column] || !reader_name(reader, column).length)
            continue;
        Kind kind = kind_in_preview(reader, column);
        if (kind == KIND_TEXT)
            roles->text.columns[roles->text.count++] = column;
        else
            roles->measures[roles->measure_count++] = (Measure){column, kind, false};
    }
}

static void assign_event(Roles *roles, const Reader *reader, bool named) {
    size_t steps = column_find(reader, text_of("steps"));
    size_t reached = column_find(reader, text_of("reached"));
    for (size_t i = 0; i < roles->measure_count; i++) {
        Measure *measure = &roles->measures[i];
        if (!named && measure->column == steps)
            roles->event = reached;
        measure->censorable = named || measure->column == steps;
    }
    roles->event_optional = roles->event == reached;
}

Roles roles_assign(const Reader *reader, const RoleOptions *options) {
    bool *used = NEW(bool, reader_width(reader));
    const char *names = options->columns;
    if (!names && options->one_column && column_find(reader, text_of("steps")) != NO_COLUMN)
        names = "steps";
    ColumnSet named = named_columns(reader, "--columns", names, used);
    Roles roles = {.by = named_columns(reader, "--by", options->by, used)};
    roles.weight = named_column(reader, options->weight, used);
    roles.event = named_column(reader, options->event, used);
    if (!options->weight)
        assume_weight(&roles, reader, used);

    roles.measures = NEW(Measure, named.count + reader_width(reader));
    for (size_t i = 0; i < named.count; i++)
        roles.measures[roles.measure_count++] = (Measure){named.columns[i], KIND_NAMED, false};
    if (!names)
        measure_the_rest(&roles, reader, used);
    assign_event(&roles, reader, options->event != NULL);
    free(named.columns);
    free(used);
    return roles;
}

void roles_free(Roles *roles) {
    free(roles->measures);
    free(roles->by.columns);
    free(roles->text.columns);
}
