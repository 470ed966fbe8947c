#include "world/start.h"

#include "stream/field.h"
#include "world/rounding.h"
#include "world/table/schema.h"

typedef struct {
    const Model *model;
    Schema schema;
    double *weight, sum;
    size_t rows;
    int finest_digit;
    Buffer label;
} Starts;

void fail_no_state_at(Place place, const Model *model, Text label) {
    Nearest nearest = labels_nearest(&model->states, label);
    fail_at(place, "%s has no state '%.*s'%s", model->name, SHOWN(label), nearest_hint(&nearest));
}

static double row_weight(Starts *starts, const Row *row) {
    const size_t *column = starts->schema.column;
    if (column[ROLE_PROBABILITY] == NO_COLUMN) {
        size_t weighing = MIN(column[ROLE_COUNT], column[ROLE_START]);
        return weighing == NO_COLUMN ? 1 : field_weight(row, weighing);
    }
    int last_digit = 0;
    double weight = field_probability(row, column[ROLE_PROBABILITY], &last_digit);
    starts->finest_digit = finer_digit(starts->finest_digit, last_digit);
    return weight;
}

static void read_start(void *context, const Row *row) {
    Starts *starts = context;
    Text label = schema_label(&starts->schema, row, ROLE_STATE, &starts->label);
    uint32_t state = labels_find(&starts->model->states, label);
    double weight = row_weight(starts, row);
    if (state == NONE && weight > 0)
        fail_no_state_at(row->place, starts->model, label);
    if (state != NONE)
        starts->weight[state] += weight;
    starts->sum += weight;
    starts->rows++;
}

static void read_starts(const Model *model, const char *path, double *weight) {
    Reader *reader = reader_open(source_open(path), NULL, 0, "state");
    Starts starts = {.model = model, .schema = schema_find(reader, NULL), .weight = weight};
    schema_refuse_misspelt(&starts.schema, ROLE_PROBABILITY);
    reader_each(reader, read_start, &starts);
    double total = likely_total(starts.sum);
    if (starts.rows == 0)
        fail("%s: it has no rows, expected a state to start in", reader_file(reader));
    if (starts.sum == 0 || isinf(starts.sum) ||
        (schema_has(&starts.schema, ROLE_PROBABILITY) &&
         !sums_to(total, starts.sum, starts.rows, starts.finest_digit)))
        fail("%s: the probabilities sum to %.10g, expected %g", reader_file(reader), starts.sum,
             total);
    for (uint32_t state = 0; state < model->state_count; state++)
        weight[state] /= starts.sum;
    free(starts.label.bytes);
    schema_free(&starts.schema);
    reader_close(reader);
}

void model_override_start(Model *model, const char *from, const char *path) {
    if (!from && !path)
        return;
    free(model->start);
    model->start = NEW(double, model->state_count);
    if (from)
        model->start[model_state(model, text_of(from), "--from")] = 1;
    else
        read_starts(model, path, model->start);
    // Every fold now starts as the user says.
    free(model->log.fold_start_count);
    model->log.fold_start_count = NULL;
}
