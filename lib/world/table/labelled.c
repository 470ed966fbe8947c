// Labels are hashed on any thread, and numbered in the order of the file.
#include "world/table/table.h"

#include "stream/field.h"

enum { LOOK_AHEAD = 8, CACHED_LABELS = 1 << 13 };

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

static void join_parts(Labelling *labelling, LabelledRow *labelled, Role role) {
    const ColumnSet *sets = labelling->schema->sets;
    const Text *parts = labelled->parts;
    for (Role before = 0; before < role; before++)
        parts += sets[before].count > 1 ? sets[before].count : 0;
    labelled->keys[role] = label_key(join_label(parts, sets[role].count, &labelling->joined));
}

static inline uint32_t number(Labelling *labelling, LabelledRow *labelled, Role role,
                              Labels *labels) {
    if (labelling->schema->sets[role].count > 1)
        join_parts(labelling, labelled, role);
    return labels_add_key(labels, labelled->keys[role]);
}

void labelled_number(Labelling *labelling, const Batch *batch) {
    const Schema *schema = labelling->schema;
    Labels *states = &labelling->builder->states, *actions = &labelling->builder->actions;
    bool has_next = schema_has(schema, ROLE_NEXT_STATE),
         has_action = schema_has(schema, ROLE_ACTION);
    bool prefetches = states->count > CACHED_LABELS && schema->sets[ROLE_STATE].count == 1;
    for (size_t record = 0; record < batch->record_count; record++) {
        if (prefetches && record + LOOK_AHEAD < batch->record_count) {
            const LabelKey *ahead = labelled_record(labelling, batch, record + LOOK_AHEAD)->keys;
            map_prefetch(&states->ids, ahead[ROLE_STATE].hash);
            map_prefetch(&states->ids, ahead[has_next ? ROLE_NEXT_STATE : ROLE_STATE].hash);
        }
        LabelledRow *labelled = labelled_record(labelling, batch, record);
        Step *step = &labelled->step;
        if (step->lacks_state)
            continue;
        step->state = number(labelling, labelled, ROLE_STATE, states);
        if (has_action && !step->lacks_action)
            step->action = number(labelling, labelled, ROLE_ACTION, actions);
        if (has_next && !step->lacks_next)
            step->next = number(labelling, labelled, ROLE_NEXT_STATE, states);
    }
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
    free(labelling->joined.bytes);
}
