// Labels are hashed on any thread, and numbered in the order of the file.
#include "world/table/table.h"

#include "stream/field.h"

static void decode_labelled(void *context, const Row *row, void *record) {
    const Labelling *labelling = context;
    LabelledRow *labelled = record;
    step_decode(labelling->schema, labelling->missing, false, row, &labelled->step);
    Text *parts = labelled->parts;
    for (Role role = 0; role <= ROLE_NEXT_STATE; role++) {
        const ColumnSet *set = &labelling->schema->sets[role];
        if (set->count == 1)
            labelled->keys[role] = field_key(row, set->columns[0]);
        for (size_t i = 0; set->count > 1 && i < set->count; i++)
            *parts++ = row->fields[set->columns[i]];
    }
}

// The labels of a role that takes several columns, which last until it is next joined.
static void join_parts(Labelling *labelling, LabelledRow *first, size_t count, Role role) {
    const ColumnSet *sets = labelling->schema->sets;
    size_t skipped = 0;
    for (Role before = 0; before < role; before++)
        skipped += sets[before].count > 1 ? sets[before].count : 0;
    for (size_t i = 0; i < count; i++) {
        LabelledRow *row = (LabelledRow *)((char *)first + i * labelling->record_size);
        row->keys[role] = label_key(
            join_label(row->parts + skipped, sets[role].count, &labelling->joined[role][i]));
    }
}

static void number_records(Labelling *labelling, LabelledRow *first, size_t count) {
    const Schema *schema = labelling->schema;
    Labels *states = &labelling->builder->states, *actions = &labelling->builder->actions;
    size_t size = labelling->record_size;
    for (Role role = 0; role <= ROLE_NEXT_STATE; role++) {
        if (schema->sets[role].count > 1)
            join_parts(labelling, first, count, role);
        if (schema_has(schema, role))
            labels_expect(role == ROLE_ACTION ? actions : states, &first->keys[role], size, count);
    }
    bool has_next = schema_has(schema, ROLE_NEXT_STATE),
         has_action = schema_has(schema, ROLE_ACTION);
    for (size_t i = 0; i < count; i++) {
        LabelledRow *row = (LabelledRow *)((char *)first + i * size);
        Step *step = &row->step;
        if (step->lacks_state)
            continue;
        step->state = labels_add_key(states, row->keys[ROLE_STATE]);
        if (has_action && !step->lacks_action)
            step->action = labels_add_key(actions, row->keys[ROLE_ACTION]);
        if (has_next && !step->lacks_next)
            step->next = labels_add_key(states, row->keys[ROLE_NEXT_STATE]);
    }
}

void labelled_number(Labelling *labelling, const Batch *batch) {
    for (size_t record = 0; record < batch->record_count; record += EXPECTED_KEYS)
        number_records(labelling, labelled_record(labelling, batch, record),
                       MIN(batch->record_count - record, EXPECTED_KEYS));
}

void labelled_scan(Labelling *labelling, void (*take)(void *, const Batch *)) {
    const ColumnSet *sets = labelling->schema->sets;
    labelling->record_size = sizeof(LabelledRow);
    for (Role role = 0; role <= ROLE_NEXT_STATE; role++)
        labelling->record_size += sets[role].count > 1 ? sets[role].count * sizeof(Text) : 0;
    reader_scan(labelling->schema->reader, &(Scan){.context = labelling,
                                                   .record_size = labelling->record_size,
                                                   .decode = decode_labelled,
                                                   .take = take});
    for (Role role = 0; role <= ROLE_NEXT_STATE; role++)
        for (size_t i = 0; i < EXPECTED_KEYS; i++)
            free(labelling->joined[role][i].bytes);
}
