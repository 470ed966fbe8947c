// fitq --apply, for a policy of labels.
#include "fit/label/table.h"
#include "stream/field.h"
#include "world/table/schema.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    uint32_t action;
    double probability, value;
} Entry;

typedef struct {
    Schema schema;
    size_t action, value, probability, step; // columns
    Labels states, actions;
    Map entry_of; // by step and state
    Entry *entries;
    size_t count, capacity;
} Lookup;

// The key of a row that holds at every step.
#define ANY_STEP NONE

static uint64_t key_of(uint32_t step, uint32_t state) {
    return (uint64_t)step << 32 | state;
}

static uint32_t step_of(const Row *row, size_t column) {
    uint64_t step = 0;
    if (column == NO_COLUMN || row->fields[column].length == 0)
        return ANY_STEP;
    if (!parse_count(row->fields[column], &step) || step >= ANY_STEP)
        fail_field(row, column, "a count of steps");
    return (uint32_t)step;
}

// Of a state's several actions, the likeliest is kept.
static void add_entry(void *context, const Row *row) {
    Lookup *lookup = context;
    Entry entry = {labels_add(&lookup->actions, row->fields[lookup->action]), 1, NAN};
    if (lookup->probability != NO_COLUMN)
        entry.probability = field_weight(row, lookup->probability);
    if (lookup->value != NO_COLUMN && !field_is_missing(row->fields[lookup->value]) &&
        !field_try_number(row, lookup->value, &entry.value, NULL))
        fail_field(row, lookup->value, "a number");
    Buffer joined = {0};
    Text label = schema_label(&lookup->schema, row, ROLE_STATE, &joined);
    uint32_t state = labels_add(&lookup->states, label);
    uint32_t id =
        map_intern(&lookup->entry_of, key_of(step_of(row, lookup->step), state), lookup->count);
    if (id == lookup->count) {
        RESERVE(lookup->entries, lookup->capacity, lookup->count + 1);
        lookup->entries[lookup->count++] = entry;
    } else if (lookup->probability == NO_COLUMN && entry.action != lookup->entries[id].action) {
        fail_at(row->place,
                "state '%.*s' has a second action, expected one, or a probability column",
                SHOWN(label));
    } else if (entry.probability > lookup->entries[id].probability) {
        lookup->entries[id] = entry;
    }
    free(joined.bytes);
}

static Lookup lookup_read(Reader *policy) {
    Lookup lookup = {.schema = schema_find(policy, NULL),
                     .action = column_require(policy, text_of("action")),
                     .value = column_find(policy, text_of("value")),
                     .probability = column_find(policy, text_of("probability")),
                     .step = column_find(policy, text_of("step"))};
    reader_each(policy, add_entry, &lookup);
    return lookup;
}

typedef struct {
    const Lookup *lookup;
    Writer *out;
    size_t width;
    Schema schema;
    size_t step;
    uint64_t rows, missed;
} Applying;

typedef struct {
    uint32_t entry;
    Text fields[];
} Record;

static size_t record_size(const Applying *applying) {
    return sizeof(Record) + applying->width * sizeof(Text);
}

static const Record *record_at(const Applying *applying, const Batch *batch, size_t i) {
    return (const Record *)((const char *)batch->records + i * record_size(applying));
}

static void decode(void *context, const Row *row, void *decoded) {
    const Applying *applying = context;
    const Lookup *lookup = applying->lookup;
    Buffer joined = {0};
    uint32_t state =
        labels_find(&lookup->states, schema_label(&applying->schema, row, ROLE_STATE, &joined));
    uint32_t entry = map_find(&lookup->entry_of, key_of(step_of(row, applying->step), state));
    if (entry == NONE)
        entry = map_find(&lookup->entry_of, key_of(ANY_STEP, state));
    Record *record = decoded;
    record->entry = entry;
    memcpy(record->fields, row->fields, applying->width * sizeof(Text));
    free(joined.bytes);
}

static void digest(void *context, const Batch *batch) {
    const Applying *applying = context;
    const Lookup *lookup = applying->lookup;
    Chunk *chunk = batch->scratch;
    for (size_t row = 0; row < batch->row_count; row++) {
        const Record *record = record_at(applying, batch, batch->order[row]);
        for (size_t column = 0; column < applying->width; column++)
            put_text(&chunk->rows, record->fields[column]);
        if (record->entry == NONE) {
            put_fields(&chunk->rows, ",");
        } else {
            const Entry *entry = &lookup->entries[record->entry];
            put_text(&chunk->rows, labels_text(&lookup->actions, entry->action));
            put_number(&chunk->rows, entry->value);
        }
        end_row(&chunk->rows);
    }
    writer_pack(applying->out, chunk);
}

static void take(void *context, const Batch *batch) {
    Applying *applying = context;
    applying->rows += batch->row_count;
    for (size_t i = 0; i < batch->record_count; i++)
        applying->missed += record_at(applying, batch, i)->entry == NONE ? batch->repeats[i] : 0;
    writer_append(applying->out, batch->scratch);
}

static void release(void *chunk) {
    chunk_free(chunk);
}

void apply_table_policy(Reader *policy, Reader *states, const char *map, Writer *out) {
    Lookup lookup = lookup_read(policy);
    Applying applying = {.lookup = &lookup,
                         .out = out,
                         .width = reader_width(states),
                         .schema = schema_find(states, map),
                         .step = NO_COLUMN};
    if (lookup.step != NO_COLUMN)
        applying.step = schema_has(&applying.schema, ROLE_STEP)
                            ? applying.schema.column[ROLE_STEP]
                            : column_require(states, text_of("step"));
    Buffer *header = writer_row(out);
    for (size_t column = 0; column < applying.width; column++)
        put_text(header, reader_name(states, column));
    put_fields(header, "action,value");
    end_row(header);
    reader_scan(states, &(Scan){&applying, record_size(&applying), decode, digest, take,
                                sizeof(Chunk), release});
    if (applying.missed)
        note("%s: the policy has no action for %" PRIu64 " of %" PRIu64
             " rows, which are left empty",
             reader_file(states), applying.missed, applying.rows);
    schema_free(&applying.schema);
    schema_free(&lookup.schema);
    labels_free(&lookup.states);
    labels_free(&lookup.actions);
    map_free(&lookup.entry_of);
    free(lookup.entries);
}
