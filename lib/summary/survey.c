#include "summary/survey.h"

#include "stream/field.h"
#include "stream/list.h"

// How far a distribution's sum may be from 1: `hitting` leaves out a tail.
static const double SUM_SLACK = 1e-6;

// Memory is fetched some records ahead, once there are more groups than the cache holds.
enum { LOOKAHEAD = 12, CACHED_GROUPS = 1 << 10 };

enum { RECORDS_BETWEEN_SETTLING = 1 << 20 };

typedef enum { EVENT_MET, EVENT_CENSORED, EVENT_MISSING } Event;

// A decoded row. The keys of its group follow its values.
typedef struct {
    double weight;
    Event event;
    double values[]; // NaN if missing; with a minus sign, text in a column of undecided kind
} Record;

typedef struct {
    Survey survey;
    size_t capacity;
    size_t unsettled; // records added since the cells were settled
    bool fractional;  // some weight is
    Kind *settled;    // of each measure whose kind the preview left undecided
    uint32_t *group;  // of each record of a batch
    size_t group_capacity;
    TallyEntry *kept; // a batch's values, if they are to be
    size_t kept_count, kept_capacity;
} Pass;

static LabelKey *record_keys(const Roles *roles, const Record *record) {
    return (LabelKey *)(record->values + roles->measure_count);
}

static double decode_other(const Row *row, const Measure *measure) {
    Text field = row->fields[measure->column];
    if (field_is_missing(field))
        return NAN;
    if (measure->kind == KIND_UNDECIDED)
        return -NAN;
    if (measure->kind == KIND_NUMBERS)
        fail_field(row, measure->column, "a number, as in other rows; -c chooses the columns");
    if (!field_is_flag_word(field))
        fail_field(row, measure->column, "a number");
    return field_flag(row, measure->column);
}

static Event decode_event(const Roles *roles, const Row *row) {
    if (roles->event == NO_COLUMN)
        return EVENT_MET;
    if (field_is_missing(row->fields[roles->event]))
        return roles->event_optional ? EVENT_MET : EVENT_MISSING;
    return field_flag(row, roles->event) ? EVENT_MET : EVENT_CENSORED;
}

static void decode(void *context, const Row *row, void *decoded) {
    const Roles *roles = &((const Pass *)context)->survey.roles;
    Record *record = decoded;
    record->weight = roles->weight == NO_COLUMN ? 1 : field_weight(row, roles->weight);
    record->event = decode_event(roles, row);
    for (size_t i = 0; i < roles->measure_count; i++)
        if (!field_try_number(row, roles->measures[i].column, &record->values[i], NULL))
            record->values[i] = decode_other(row, &roles->measures[i]);
    LabelKey *keys = record_keys(roles, record);
    for (size_t i = 0; i < roles->by.count; i++)
        keys[i] = field_key(row, roles->by.columns[i]);
    double number;
    for (size_t i = 0; i < roles->text.count; i++)
        if (field_try_number(row, roles->text.columns[i], &number, NULL))
            fail_field(row, roles->text.columns[i],
                       "text, as in other rows; -c chooses the columns");
}

// The first value settles the kind of a column that began with missing ones.
static void settle_kind(const Pass *pass, const Batch *batch, size_t measure, Kind *kind) {
    for (size_t row = 0; row < batch->row_count; row++) {
        double value = ((const Record *)batch_row(batch, row))->values[measure];
        if (isnan(value) && !signbit(value))
            continue;
        Kind found = isnan(value) ? KIND_TEXT : KIND_NUMBERS;
        Text name = reader_name(pass->survey.reader, pass->survey.roles.measures[measure].column);
        if (*kind != KIND_UNDECIDED && *kind != found)
            fail_at(batch_place(batch, row),
                    "column '%.*s' mixes numbers and text; -c chooses the columns", SHOWN(name));
        *kind = found;
    }
}

static void clear(void *array, size_t size, size_t from, size_t to) {
    if (array)
        memset((char *)array + from * size, 0, (to - from) * size);
}

static void make_cells(Pass *pass) {
    Survey *survey = &pass->survey;
    size_t needed = groups_count(&survey->groups) * survey->roles.measure_count;
    if (needed > pass->capacity) {
        RESERVE(survey->cells, pass->capacity, needed);
        if (survey->weighted)
            RESIZE(survey->weighted, pass->capacity);
        if (survey->values)
            RESIZE(survey->values, pass->capacity);
    }
    clear(survey->cells, sizeof(Cell), survey->cell_count, needed);
    clear(survey->weighted, sizeof(WeightedCell), survey->cell_count, needed);
    clear(survey->values, sizeof(CellValues), survey->cell_count, needed);
    survey->cell_count = needed;
}

static void find_groups(Pass *pass, const Batch *batch) {
    RESERVE(pass->group, pass->group_capacity, batch->record_count);
    groups_add(&pass->survey.groups, record_keys(&pass->survey.roles, batch->records),
               batch->record_size, batch->record_count, pass->group);
    make_cells(pass);
}

// A table is plain if it has neither weights nor events.
INLINED void add_value(Pass *pass, size_t at, double value, Event event, double each, double rows,
                       bool is_plain) {
    Survey *survey = &pass->survey;
    Cell *cell = &survey->cells[at];
    WeightedCell *weighted = !is_plain && survey->weighted ? &survey->weighted[at] : NULL;
    double weight = each * rows;
    if (isnan(value) || event == EVENT_MISSING) {
        cell->missing += weight;
        if (weighted)
            weighted->missing_rows += rows;
        return;
    }
    if (weighted) {
        weighted->rows += rows;
        weighted->censored_rows += event == EVENT_CENSORED ? rows : 0;
        weighted->squared_weights += weight * each;
    }
    if (each == 0)
        return;
    moments_add(&cell->moments, value, weight, is_plain);
    if (event == EVENT_CENSORED)
        cell->censored += weight;
    if (survey->values) {
        CellValues *values = &survey->values[at];
        pass->kept[pass->kept_count++] =
            (TallyEntry){event == EVENT_MET ? &values->events : &values->censored, {value, weight}};
    }
}

INLINED void add_records(Pass *pass, const Batch *batch, bool is_plain) {
    Survey *survey = &pass->survey;
    size_t width = survey->roles.measure_count, count = batch->record_count;
    bool looks_ahead = groups_count(&survey->groups) > CACHED_GROUPS;
    for (size_t i = 0; i < count; i++) {
        if (looks_ahead && i + LOOKAHEAD < count) {
            const Cell *coming = &survey->cells[pass->group[i + LOOKAHEAD] * width];
            __builtin_prefetch(coming);
            __builtin_prefetch(&coming->censored);
        }
        const Record *record = batch_record(batch, i);
        double each = is_plain ? 1 : record->weight, rows = batch->repeats[i];
        if (!is_plain)
            pass->fractional |= each != floor(each);
        for (size_t k = 0, first = pass->group[i] * width; k < width; k++) {
            bool has_event = !is_plain && survey->roles.measures[k].censorable;
            add_value(pass, first + k, record->values[k], has_event ? record->event : EVENT_MET,
                      each, rows, is_plain);
        }
    }
}

// fma() rounds once with the instruction or without, so the clones agree.
WIDEST_REGISTERS
static void add_batch(Pass *pass, const Batch *batch) {
    if (pass->survey.roles.weight == NO_COLUMN && pass->survey.roles.event == NO_COLUMN)
        add_records(pass, batch, true);
    else
        add_records(pass, batch, false);
}

static void settle_cells(Pass *pass) {
    for (size_t i = 0; i < pass->survey.cell_count; i++)
        moments_settle(&pass->survey.cells[i].moments);
    pass->unsettled = 0;
}

static void take(void *context, const Batch *batch) {
    Pass *pass = context;
    for (size_t i = 0; i < pass->survey.roles.measure_count; i++)
        if (pass->survey.roles.measures[i].kind == KIND_UNDECIDED)
            settle_kind(pass, batch, i, &pass->settled[i]);
    find_groups(pass, batch);
    pass->kept_count = 0;
    if (pass->survey.values)
        RESERVE(pass->kept, pass->kept_capacity,
                batch->record_count * pass->survey.roles.measure_count);
    add_batch(pass, batch);
    tally_add(pass->kept, pass->kept_count);
    pass->unsettled += batch->record_count;
    if (pass->unsettled >
        RECORDS_BETWEEN_SETTLING + 16 * (size_t)groups_count(&pass->survey.groups))
        settle_cells(pass);
}

static void list_numeric(Survey *survey, const Kind *settled) {
    survey->numeric = NEW(size_t, survey->roles.measure_count);
    for (size_t i = 0; i < survey->roles.measure_count; i++)
        if (survey->roles.measures[i].kind != KIND_UNDECIDED || settled[i] == KIND_NUMBERS)
            survey->numeric[survey->numeric_count++] = i;
    if (!survey->numeric_count)
        fail("%s: found no column of numbers to summarise", reader_file(survey->reader));
}

// The first group's total weight that is not 1, or else 1.
static double stray_total(const Survey *survey) {
    for (uint32_t group = 0; group < groups_count(&survey->groups); group++) {
        const Cell *cell = &survey->cells[survey_cell(survey, group, 0)];
        double total = cell->moments.weight.high + cell->missing;
        if (fabs(total - 1) > SUM_SLACK)
            return total;
    }
    return 1;
}

static Weighting find_weighting(const Survey *survey, bool fractional) {
    if (survey->roles.weight == NO_COLUMN)
        return WEIGHTS_COUNT;
    Text name = reader_name(survey->reader, survey->roles.weight);
    double total = stray_total(survey);
    if (survey->roles.weight_assumed && total != 1)
        fail("%s: column '%.*s' sums to %.9g%s, so it is not a whole distribution; say --weight "
             "'%.*s' to rescale it, --by to part several, or --weight none",
             reader_file(survey->reader), SHOWN(name), total,
             survey->groups.depth ? " in a group" : "", SHOWN(name));
    if (names_match(name, text_of("probability")) || (fractional && total == 1))
        return WEIGHTS_DISTRIBUTION;
    return fractional ? WEIGHTS_RELATIVE : WEIGHTS_COUNT;
}

static Reader *open_table(const char *const *paths, size_t count, const RoleOptions *options) {
    List names = list_of_option("--columns", options->columns);
    char *key = names.count ? text_copy(names.items[0]) : NULL;
    Reader *reader = count ? reader_open(source_open(paths[0]), paths + 1, count - 1, key)
                           : reader_open(source_open("-"), NULL, 0, key);
    free(key);
    list_free(&names);
    return reader;
}

Survey survey_files(const char *const *paths, size_t count, const RoleOptions *options,
                    bool keep_values) {
    Reader *reader = open_table(paths, count, options);
    Roles roles = roles_assign(reader, options);
    Pass pass = {.survey = {.reader = reader,
                            .roles = roles,
                            .groups = groups_new(roles.by.count),
                            .cells = NEW(Cell, 0),
                            .weighted = roles.weight != NO_COLUMN ? NEW(WeightedCell, 0) : NULL,
                            .values = keep_values ? NEW(CellValues, 0) : NULL},
                 .settled = NEW(Kind, roles.measure_count)};
    make_cells(&pass);
    size_t size =
        sizeof(Record) + roles.measure_count * sizeof(double) + roles.by.count * sizeof(LabelKey);
    reader_scan(reader,
                &(Scan){.context = &pass, .record_size = size, .decode = decode, .take = take});
    settle_cells(&pass);
    list_numeric(&pass.survey, pass.settled);
    pass.survey.weighting = find_weighting(&pass.survey, pass.fractional);
    free(pass.settled);
    free(pass.group);
    free(pass.kept);
    return pass.survey;
}

void survey_free(Survey *survey) {
    for (size_t i = 0; survey->values && i < survey->cell_count; i++) {
        tally_free(&survey->values[i].events);
        tally_free(&survey->values[i].censored);
    }
    free(survey->values);
    free(survey->weighted);
    free(survey->cells);
    free(survey->numeric);
    groups_free(&survey->groups);
    roles_free(&survey->roles);
    reader_close(survey->reader);
}
