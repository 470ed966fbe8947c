// The checksum comes last, so nothing that is read before it can be trusted to make sense.
#include "fit/vector/policy_file.h"

#include "fit/vector/candidates.h"
#include "fit/vector/policy_rows.h"
#include "stream/field.h"

#include <float.h>

enum { ITEM_COLUMN, NAME_COLUMN, VALUE_COLUMN, COLUMN_COUNT };

typedef struct {
    size_t item;
    Text name;
    double value;
    Parameter parameter;
} Record;

typedef struct {
    QFunction *q;
    size_t last_item;
    uint64_t checksum;
    size_t candidate_numbers, candidate_capacity;

    // The model being read.
    void **model;
    Place model_place;
    Parameters parameters;
} Reading;

bool is_fitted_policy(const Reader *reader) {
    return reader_width(reader) == COLUMN_COUNT && reader_preview_count(reader) > 0 &&
           text_equal(reader_preview(reader, 0)[NAME_COLUMN], text_of(POLICY_FORMAT));
}

static _Noreturn void fail_damaged(Place place, const char *cause) {
    fail_at(place, "the fitted policy is damaged: %s", cause);
}

static size_t find_item(const Regressor *regressor, const Row *row) {
    for (size_t i = 0; regressor->items[i]; i++)
        if (text_equal(row->fields[ITEM_COLUMN], text_of(regressor->items[i])))
            return ITEM_PARAMETER + i;
    for (size_t i = 0; i < ITEM_PARAMETER; i++)
        if (text_equal(row->fields[ITEM_COLUMN], text_of(policy_items[i])))
            return i;
    fail_field(row, ITEM_COLUMN, "an item of a fitted policy; it is damaged");
}

static void decode(void *context, const Row *row, void *decoded) {
    const Reading *reading = context;
    Record *record = decoded;
    record->item = find_item(reading->q->regressor, row);
    record->name = row->fields[NAME_COLUMN];
    record->value = field_number(row, VALUE_COLUMN);
    if (record->item < ITEM_PARAMETER)
        return;
    uint64_t index = 0;
    if (record->name.length && (!parse_count(record->name, &index) || index > UINT16_MAX))
        fail_field(row, NAME_COLUMN, "a small whole number; the fitted policy is damaged");
    if (fabs(record->value) > FLT_MAX)
        fail_field(row, VALUE_COLUMN, "a smaller number; the fitted policy is damaged");
    record->parameter = (Parameter){(uint16_t)(record->item - ITEM_PARAMETER), (uint16_t)index,
                                    (float)record->value};
}

// For each item, those that may come just before it.
static bool may_follow(size_t item, size_t last) {
    static const unsigned before[] = {
        [ITEM_REGRESSOR] = 1 << ITEM_FORMAT,
        [ITEM_UNIT] = 1 << ITEM_REGRESSOR,
        [ITEM_STATE] = 1 << ITEM_UNIT | 1 << ITEM_SCALE,
        [ITEM_CONTROL] = 1 << ITEM_SCALE,
        [ITEM_SCALE] = 1 << ITEM_STATE | 1 << ITEM_CONTROL,
        [ITEM_ACTION] = 1 << ITEM_SCALE | 1 << ITEM_ACTION,
        [ITEM_CANDIDATE] = 1 << ITEM_SCALE | 1 << ITEM_CANDIDATE,
        [ITEM_MODEL] = 1 << ITEM_ACTION | 1 << ITEM_CANDIDATE | 1 << ITEM_PARAMETER,
        [ITEM_CHECKSUM] = 1 << ITEM_PARAMETER,
        [ITEM_PARAMETER] = 1 << ITEM_MODEL | 1 << ITEM_PARAMETER,
    };
    return last == SIZE_MAX ? item == ITEM_FORMAT : before[item] >> last & 1;
}

static bool is_whole_below(double value, size_t limit) {
    return value >= 0 && value < (double)limit && value == floor(value);
}

static bool add_new(Labels *labels, Text name) {
    uint32_t count = labels->count;
    return labels_add(labels, name) == count;
}

static bool add_input(QFunction *q, Labels *names, const Record *record) {
    if (q_dimension(q) == MOST_INPUTS)
        return false;
    q->inputs[q_dimension(q)] = (Input){record->value, 1, names->count};
    return add_new(names, record->name);
}

static bool add_candidate(Reading *reading, double value) {
    QFunction *q = reading->q;
    RESERVE(q->candidates, reading->candidate_capacity, reading->candidate_numbers + 1);
    q->candidates[reading->candidate_numbers++] = value;
    q->choice_count = reading->candidate_numbers / MAX(q->action_names.count, 1);
    return q->action_names.count > 0 && q->choice_count <= MOST_CANDIDATES;
}

static void finish_model(Reading *reading) {
    if (!reading->model)
        return;
    Parameters *parameters = &reading->parameters;
    *reading->model = reading->q->regressor->load(parameters, q_dimension(reading->q));
    if (parameters->damaged || parameters->taken < parameters->count)
        fail_damaged(reading->model_place,
                     "the rows of the model that begins here do not make one");
    parameters->count = parameters->taken = 0;
}

// Stages come in order, so room is made for each as it appears.
static bool begin_model(Reading *reading, const Record *record, Place place) {
    finish_model(reading);
    QFunction *q = reading->q;
    size_t per_stage = q_models_per_stage(q);
    uint32_t m = q->candidates ? 0 : labels_find(&q->action_labels, record->name);
    if (q->choice_count == 0 || m == NONE ||
        !is_whole_below(record->value, MIN(q->stage_count + 1, MOST_STAGES)))
        return false;
    if (record->value == (double)q->stage_count) {
        RESIZE(q->models, (q->stage_count + 1) * per_stage);
        memset(q->models + q->stage_count++ * per_stage, 0, per_stage * sizeof *q->models);
    }
    reading->model = &q->models[(size_t)record->value * per_stage + m];
    reading->model_place = place;
    return *reading->model == NULL;
}

// Returns whether the row makes sense where it stands.
static bool take_row(Reading *reading, const Record *record, Place place) {
    QFunction *q = reading->q;
    switch (record->item) {
    case ITEM_UNIT:
        q->unit = record->value;
        return q->unit > 0;
    case ITEM_STATE:
        return q->action_names.count == 0 && add_input(q, &q->state_names, record);
    case ITEM_CONTROL:
        return add_input(q, &q->action_names, record);
    case ITEM_SCALE:
        q->inputs[q_dimension(q) - 1].scale = record->value;
        return record->value > 0;
    case ITEM_ACTION:
        q->choice_count++;
        return q->action_names.count == 0 && q->choice_count <= MOST_ACTION_LABELS &&
               add_new(&q->action_labels, record->name);
    case ITEM_CANDIDATE:
        return add_candidate(reading, record->value);
    case ITEM_MODEL:
        return begin_model(reading, record, place);
    case ITEM_CHECKSUM:
        if (record->value != checksum_value(reading->checksum))
            fail_damaged(place, "its rows do not match this checksum");
        finish_model(reading);
        return true;
    default:
        return true;
    }
}

static void take(void *context, const Batch *batch) {
    Reading *reading = context;
    for (size_t i = 0; i < batch->row_count; i++) {
        const Record *record = batch_row(batch, i);
        size_t item = MIN(record->item, ITEM_PARAMETER);
        if (!may_follow(item, reading->last_item))
            fail_damaged(batch_place(batch, i), "this row is out of place");
        reading->last_item = item;
        if (item == ITEM_PARAMETER) {
            Parameter parameter = record->parameter;
            parameters_put(&reading->parameters, parameter.item, parameter.index, parameter.value);
            reading->checksum = checksum_parameter(reading->checksum, parameter);
        } else if (take_row(reading, record, batch_place(batch, i))) {
            reading->checksum = checksum_row(reading->checksum, item, record->name, record->value);
        } else {
            fail_damaged(batch_place(batch, i), "this row does not fit with those before it");
        }
    }
}

static const Regressor *named_regressor(const Reader *reader) {
    const char *file = reader_file(reader);
    if (!is_fitted_policy(reader))
        fail("%s: states are vectors here, so expected a policy that fitq fitted to vectors, with "
             "the columns " POLICY_HEADER,
             file);
    Text version = reader_preview(reader, 0)[VALUE_COLUMN];
    uint64_t number;
    if (!parse_count(version, &number) || number < 1 || number > POLICY_VERSION)
        fail("%s: the fitted policy has version '%.*s', and this wander reads up to version %d",
             file, SHOWN(version), POLICY_VERSION);
    if (reader_preview_count(reader) < 2)
        fail("%s: the fitted policy is damaged: it ends before its checksum", file);
    Text name = reader_preview(reader, 1)[NAME_COLUMN];
    for (const Variant *const *variant = regressors.variants; *variant; variant++)
        if (text_equal(name, text_of((*variant)->name)))
            return (const Regressor *)*variant;
    fail("%s: the fitted policy is damaged, or from a later wander: it has no regressor '%.*s'",
         file, SHOWN(name));
}

QFunction *fitted_policy_read(Reader *reader) {
    QFunction *q = NEW(QFunction, 1);
    q->regressor = named_regressor(reader);
    q->inputs = NEW(Input, MOST_INPUTS);
    Reading reading = {.q = q, .last_item = SIZE_MAX};
    reader_scan(reader, &(Scan){&reading, sizeof(Record), decode, .take = take});
    if (reading.last_item != ITEM_CHECKSUM)
        fail("%s: the fitted policy is damaged: it ends before its checksum", reader_file(reader));
    free(reading.parameters.list);
    return q;
}

QFunction *fitted_policy_open(const char *path) {
    Reader *reader = reader_open(source_open(path), NULL, 0, "item");
    QFunction *q = fitted_policy_read(reader);
    reader_close(reader);
    return q;
}
