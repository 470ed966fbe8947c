#include "world/start.h"

#include "stream/field.h"
#include "stream/list.h"
#include "stream/writer.h"
#include "world/rounding.h"
#include "world/table/schema.h"
#include "world/vector_states.h"

// A start file being read, whatever its states are.
typedef struct {
    Schema schema;
    double sum;
    size_t rows;
    int finest_digit;
} StartFile;

void fail_no_state_at(Place place, const Model *model, Text label) {
    Nearest nearest = labels_nearest(&model->states, label);
    fail_at(place, "%s has no state '%.*s'%s", model->name, SHOWN(label), nearest_hint(&nearest));
}

static double row_weight(StartFile *file, const Row *row) {
    const size_t *column = file->schema.column;
    size_t counting = MIN(column[ROLE_COUNT], column[ROLE_START]);
    int last_digit = 0;
    double weight = column[ROLE_PROBABILITY] != NO_COLUMN
                        ? field_probability(row, column[ROLE_PROBABILITY], &last_digit)
                    : counting != NO_COLUMN ? field_weight(row, counting)
                                            : 1;
    file->finest_digit = finer_digit(file->finest_digit, last_digit);
    file->sum += weight;
    file->rows++;
    return weight;
}

// `visit` weighs each row by row_weight. Closes the reader.
static void read_file(StartFile *file, Reader *reader, const char *map,
                      void (*visit)(void *context, const Row *row), void *context) {
    file->schema = schema_find(reader, map);
    schema_refuse_misspelt(&file->schema, ROLE_PROBABILITY, false);
    reader_each(reader, visit, context);
    double total = likely_total(file->sum);
    if (file->rows == 0)
        fail("%s: it has no rows, expected a state to start in", reader_file(reader));
    if (file->sum == 0 || isinf(file->sum) ||
        (schema_has(&file->schema, ROLE_PROBABILITY) &&
         !sums_to(total, file->sum, file->rows, file->finest_digit)))
        fail("%s: the probabilities sum to %.10g, expected %g", reader_file(reader), file->sum,
             total);
    schema_free(&file->schema);
    reader_close(reader);
}

typedef struct {
    StartFile file;
    Model *model;
    Buffer label;
} LabelFile;

static void add_label(void *context, const Row *row) {
    LabelFile *labels = context;
    Text label = schema_label(&labels->file.schema, row, ROLE_STATE, &labels->label);
    uint32_t state = labels_find(&labels->model->states, label);
    double weight = row_weight(&labels->file, row);
    if (state != NONE)
        labels->model->start[state] += weight;
    else if (weight > 0)
        fail_no_state_at(row->place, labels->model, label);
}

static void read_labels(Model *model, const char *path) {
    LabelFile labels = {.model = model};
    read_file(&labels.file, reader_open(source_open(path), NULL, 0, "state"), NULL, add_label,
              &labels);
    for (uint32_t state = 0; state < model->state_count; state++)
        model->start[state] /= labels.file.sum;
    free(labels.label.bytes);
}

void model_override_start(Model *model, const char *from, const char *path) {
    if (!from && !path)
        return;
    free(model->start);
    model->start = NEW(double, model->state_count);
    if (from)
        model->start[model_state(model, text_of(from), "--from")] = 1;
    else
        read_labels(model, path);
    // Every fold now starts as the user says.
    free(model->log.fold_start_count);
    model->log.fold_start_count = NULL;
}

typedef struct {
    StartFile file;
    ColumnSet state;
    VectorStarts starts;
    size_t state_capacity, weight_capacity;
} VectorFile;

static void add_vector(void *context, const Row *row) {
    VectorFile *vectors = context;
    VectorStarts *starts = &vectors->starts;
    size_t width = vectors->state.count;
    RESERVE(starts->states, vectors->state_capacity, (starts->count + 1) * width);
    RESERVE(starts->weights, vectors->weight_capacity, starts->count + 1);
    for (size_t i = 0; i < width; i++)
        starts->states[starts->count * width + i] = field_number(row, vectors->state.columns[i]);
    starts->weights[starts->count] = row_weight(&vectors->file, row);
    starts->count += starts->weights[starts->count] > 0;
}

// As for --map, so that a coordinate with a plain name such as "p" is not taken for a weight.
static char *map_of_state(const Reader *reader, ColumnSet state) {
    Buffer setting = {0}, map = {0};
    for (size_t i = 0; i < state.count; i++) {
        buffer_append(&setting, text_of(i ? "+" : "state="));
        buffer_append(&setting, reader_name(reader, state.columns[i]));
    }
    put_text(&map, buffer_text(&setting));
    map.bytes[map.length - 1] = '\0';
    free(setting.bytes);
    return map.bytes;
}

static VectorStarts read_vectors(const Labels *names, const char *path) {
    Reader *reader = reader_open(source_open(path), NULL, 0, NULL);
    VectorFile vectors = {.state = vector_state_columns(reader, names, NULL)};
    ColumnSet dotted = columns_dotted(reader, text_of("state"));
    char *map = dotted.count < names->count ? map_of_state(reader, vectors.state) : NULL;
    read_file(&vectors.file, reader, map, add_vector, &vectors);
    free(map);
    free(dotted.columns);
    free(vectors.state.columns);
    return vectors.starts;
}

static VectorStarts parse_start(const Labels *names, const char *from) {
    VectorStarts starts = {1, NEW(double, names->count), NEW(double, 1)};
    starts.weights[0] = 1;
    List numbers = list_of_option("--from", from);
    for (size_t i = 0; i < numbers.count; i++)
        if (numbers.count != names->count || !parse_number(numbers.items[i], &starts.states[i]) ||
            !isfinite(starts.states[i]))
            fail_usage("--from: found '%s', expected %u numbers, one for each dimension of a state",
                       from, names->count);
    list_free(&numbers);
    return starts;
}

VectorStarts vector_starts(const Labels *names, const char *from, const char *file) {
    return from ? parse_start(names, from) : file ? read_vectors(names, file) : (VectorStarts){0};
}

void vector_starts_free(VectorStarts *starts) {
    free(starts->states);
    free(starts->weights);
}
