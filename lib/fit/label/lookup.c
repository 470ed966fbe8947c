// fitq --apply, for a policy of labels.
#include "fit/apply.h"
#include "fit/label/label.h"
#include "stream/field.h"
#include "world/table/schema.h"

#include <math.h>

typedef struct {
    uint32_t action;
    double probability, value;
} Entry;

typedef struct {
    Schema schema;
    size_t action, value, probability, step; // columns
    Labels states, actions;
    Map entry_of; // by step and state; without steps, entries are numbered as states are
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
    uint32_t id = lookup->step == NO_COLUMN
                      ? state
                      : map_intern(&lookup->entry_of, key_of(step_of(row, lookup->step), state),
                                   lookup->count);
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
    Lookup lookup;
    Schema schema; // of the states
    size_t step;   // its column there, if the policy depends on it
} Asking;

static uint32_t entry_at(const Lookup *lookup, uint32_t step, uint32_t state) {
    if (lookup->step == NO_COLUMN)
        return state;
    uint32_t entry = map_find(&lookup->entry_of, key_of(step, state));
    return entry != NONE ? entry : map_find(&lookup->entry_of, key_of(ANY_STEP, state));
}

// A query is the entry itself, or null.
static void ask(const void *context, const Row *row, void *query) {
    const Asking *asking = context;
    const Lookup *lookup = &asking->lookup;
    Buffer joined = {0};
    uint32_t state =
        labels_find(&lookup->states, schema_label(&asking->schema, row, ROLE_STATE, &joined));
    uint32_t entry = entry_at(lookup, step_of(row, asking->step), state);
    *(const Entry **)query = entry == NONE ? NULL : &lookup->entries[entry];
    __builtin_prefetch(*(const Entry **)query);
    free(joined.bytes);
}

static bool put(const void *context, const void *query, Buffer *row) {
    const Entry *entry = *(const Entry *const *)query;
    if (!entry) {
        put_fields(row, ",");
        return false;
    }
    put_text(row, labels_text(&((const Asking *)context)->lookup.actions, entry->action));
    put_number(row, entry->value);
    return true;
}

static void lookup_free(Lookup *lookup) {
    schema_free(&lookup->schema);
    labels_free(&lookup->states);
    labels_free(&lookup->actions);
    map_free(&lookup->entry_of);
    free(lookup->entries);
}

void apply_to_labels(Reader *policy, Reader *states, const char *map, Writer *out) {
    Asking asking = {.lookup = lookup_read(policy), .step = NO_COLUMN};
    asking.schema = schema_find(states, map);
    if (asking.lookup.step != NO_COLUMN)
        asking.step = schema_has(&asking.schema, ROLE_STEP)
                          ? asking.schema.column[ROLE_STEP]
                          : column_require(states, text_of("step"));
    apply_adviser(&(Adviser){&asking, &(Labels){0}, sizeof(uint64_t), ask, NULL, put}, states, out);
    schema_free(&asking.schema);
    lookup_free(&asking.lookup);
}
