#include "world/table/samples.h"

#include "stream/field.h"
#include "world/table/episodes.h"
#include "world/table/table.h"

typedef struct {
    Step step;
    uint64_t state_hash, next_hash;
    double numbers[]; // the state, the action if it is a vector, then the next state
    // The parts of a label action follow.
} VectorRow;

typedef struct {
    const Schema *schema;
    MissingRule missing;
    Samples *samples;
    size_t dimension, action_dimension, capacity, parts_offset, record_size;
    Episodes episodes;
    const VectorRow *row; // being followed, if it has its own next state
    double *kept;         // otherwise the state and action of every row, which steps number
    size_t kept_count, kept_capacity;
    Buffer joined;
} Collector;

static uint64_t decode_vector(const Row *row, const ColumnSet *set, double *vector) {
    for (size_t i = 0; i < set->count; i++)
        vector[i] = field_number(row, set->columns[i]);
    return hash_text((Text){(const char *)vector, set->count * sizeof(double)});
}

static Text *action_parts(const Collector *collector, void *record) {
    return (Text *)((char *)record + collector->parts_offset);
}

static void decode_sample(void *context, const Row *row, void *record) {
    const Collector *collector = context;
    const ColumnSet *sets = collector->schema->sets;
    VectorRow *decoded = record;
    memset(decoded, 0, collector->record_size);
    step_decode(collector->schema, collector->missing, true, row, &decoded->step);
    if (decoded->step.lacks_state)
        return;
    double *action = decoded->numbers + collector->dimension;
    decoded->state_hash = decode_vector(row, &sets[ROLE_STATE], decoded->numbers);
    if (!decoded->step.lacks_next)
        decoded->next_hash =
            decode_vector(row, &sets[ROLE_NEXT_STATE], action + collector->action_dimension);
    if (collector->action_dimension && !decoded->step.lacks_action)
        decode_vector(row, &sets[ROLE_ACTION], action);
    for (size_t i = 0; !collector->action_dimension && i < sets[ROLE_ACTION].count; i++)
        action_parts(collector, record)[i] = row->fields[sets[ROLE_ACTION].columns[i]];
}

static void grow(Collector *collector) {
    Samples *samples = collector->samples;
    size_t rows = collector->capacity = MAX(2 * collector->capacity, 256);
    RESIZE(samples->state, rows * collector->dimension);
    RESIZE(samples->next, rows * collector->dimension);
    if (collector->action_dimension)
        RESIZE(samples->action_vector, rows * collector->action_dimension);
    else
        RESIZE(samples->action, rows);
    RESIZE(samples->reward, rows);
    RESIZE(samples->weight, rows);
    RESIZE(samples->done, rows);
    RESIZE(samples->first, rows);
    RESIZE(samples->episode, rows);
}

static void add_sample(void *context, const Step *step, const Episode *episode) {
    Collector *collector = context;
    Samples *samples = collector->samples;
    if (step->weight == 0)
        return;
    if (samples->count == collector->capacity)
        grow(collector);
    size_t row = samples->count++, dimension = collector->dimension;
    size_t actions = collector->action_dimension, width = dimension + actions;
    const double *state =
        collector->row ? collector->row->numbers : collector->kept + step->state * width;
    const double *next = collector->row ? state + width : collector->kept + step->next * width;
    memcpy(samples->state + row * dimension, state, dimension * sizeof(double));
    memcpy(samples->next + row * dimension, step->lacks_next ? state : next,
           dimension * sizeof(double));
    if (actions)
        memcpy(samples->action_vector + row * actions, state + dimension, actions * sizeof(double));
    else
        samples->action[row] = step->action;
    samples->reward[row] = step->reward;
    samples->weight[row] = step->weight;
    samples->done[row] = step->done;
    samples->first[row] =
        schema_has(collector->schema, ROLE_START) ? step->start > 0 : episode->length == 0;
    samples->episode[row] = (uint32_t)episode->number;
}

static uint32_t keep_vectors(Collector *collector, const VectorRow *decoded) {
    size_t width = collector->dimension + collector->action_dimension;
    RESERVE(collector->kept, collector->kept_capacity, (collector->kept_count + 1) * width);
    memcpy(collector->kept + collector->kept_count * width, decoded->numbers,
           width * sizeof(double));
    return (uint32_t)collector->kept_count++;
}

static void take_samples(void *context, const Batch *batch) {
    Collector *collector = context;
    size_t label_parts =
        collector->action_dimension ? 0 : collector->schema->sets[ROLE_ACTION].count;
    if (MAX(collector->samples->count, collector->kept_count) + batch->row_count > INT32_MAX)
        fail("%s: it has more than the limit of %d rows of vectors", batch->file, INT32_MAX);
    for (size_t row = 0; row < batch->row_count; row++) {
        VectorRow *decoded = batch_row(batch, row);
        Step *step = &decoded->step;
        if (label_parts && !step->lacks_action && !step->lacks_state)
            step->action = labels_add(
                &collector->samples->action_labels,
                join_label(action_parts(collector, decoded), label_parts, &collector->joined));
        if (schema_has(collector->schema, ROLE_NEXT_STATE)) {
            collector->row = decoded;
            episodes_follow(&collector->episodes, step, decoded->state_hash, decoded->next_hash,
                            batch, row);
        } else {
            step->state = keep_vectors(collector, decoded);
            episodes_derive(&collector->episodes, step, batch, row);
        }
    }
}

static size_t name_dimensions(const Schema *schema, Role role, Labels *names) {
    const ColumnSet *set = &schema->sets[role];
    for (size_t i = 0; i < set->count; i++) {
        Text name = column_suffix(schema->reader, set->columns[i]);
        if (labels_add(names, name) != i)
            fail("%s: two columns of one vector are both named '%.*s'", reader_file(schema->reader),
                 SHOWN(name));
    }
    return set->count;
}

Samples *samples_read(const Schema *schema, const WorldOptions *options) {
    Samples *samples = NEW(Samples, 1);
    samples->name = text_copy(text_of(reader_file(schema->reader)));
    Collector collector = {.schema = schema,
                           .missing = options->missing,
                           .samples = samples,
                           .dimension = name_dimensions(schema, ROLE_STATE, &samples->state_names),
                           .episodes = {.schema = schema,
                                        .one_sequence = options->sequence,
                                        .needs_rewards = options->needs_rewards,
                                        .context = &collector,
                                        .add = add_sample}};
    if (schema_is_vector(schema, ROLE_ACTION))
        collector.action_dimension = name_dimensions(schema, ROLE_ACTION, &samples->action_names);
    collector.parts_offset =
        sizeof(VectorRow) + (2 * collector.dimension + collector.action_dimension) * sizeof(double);
    collector.record_size = collector.parts_offset + schema->sets[ROLE_ACTION].count * sizeof(Text);
    reader_scan(schema->reader, &(Scan){.context = &collector,
                                        .record_size = collector.record_size,
                                        .decode = decode_sample,
                                        .take = take_samples});
    if (samples->count == 0)
        fail("%s: it has no transitions", samples->name);
    samples->episode_count = (uint32_t)collector.episodes.begun;
    episodes_finish(&collector.episodes);
    free(collector.kept);
    free(collector.joined.bytes);
    return samples;
}

void samples_free(Samples *samples) {
    if (!samples)
        return;
    void *arrays[] = {samples->name,   samples->state,  samples->next,   samples->action_vector,
                      samples->action, samples->reward, samples->weight, samples->done,
                      samples->first,  samples->episode};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    labels_free(&samples->state_names);
    labels_free(&samples->action_names);
    labels_free(&samples->action_labels);
    free(samples);
}
