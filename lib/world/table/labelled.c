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

// A batch's labels that were joined from several columns.
typedef struct {
    Buffer all, one;
} Joined;

// At most: every byte may be escaped, and every part brings a '+'.
static size_t joined_bytes(const Batch *batch) {
    size_t parts = (batch->record_size - sizeof(LabelledRow)) / sizeof(Text), bytes = 0;
    for (size_t record = 0; record < batch->record_count; record++)
        for (size_t i = 0; i < parts; i++)
            bytes += 2 * ((const LabelledRow *)batch_record(batch, record))->parts[i].length + 1;
    return bytes;
}

static void join_parts(void *context, const Batch *batch) {
    const Labelling *labelling = context;
    const ColumnSet *sets = labelling->schema->sets;
    Joined *joined = batch->scratch;
    joined->all.length = 0;
    buffer_room(&joined->all, joined_bytes(batch)); // so that none moves
    for (size_t record = 0; record < batch->record_count; record++) {
        LabelledRow *row = batch_record(batch, record);
        const Text *parts = row->parts;
        for (Role role = 0; role <= ROLE_NEXT_STATE; role++) {
            if (sets[role].count < 2)
                continue;
            size_t start = joined->all.length;
            buffer_append(&joined->all, join_label(parts, sets[role].count, &joined->one));
            row->keys[role] = label_key(text_from(buffer_text(&joined->all), start));
            parts += sets[role].count;
        }
    }
}

static void release_joined(void *scratch) {
    Joined *joined = scratch;
    free(joined->all.bytes);
    free(joined->one.bytes);
}

void labelled_number(Labelling *labelling, const Batch *batch) {
    Labels *states = &labelling->builder->states, *actions = &labelling->builder->actions;
    bool has_next = schema_has(labelling->schema, ROLE_NEXT_STATE),
         has_action = schema_has(labelling->schema, ROLE_ACTION);
    size_t size = batch->record_size;
    LabelledRow *row = batch->records;
    for (size_t left = batch->record_count; left; left--, row = (void *)((char *)row + size)) {
        Step *step = &row->step;
        if (step->lacks_state)
            continue;
        labels_expect(states, &row->keys[ROLE_STATE], size, left);
        step->state = labels_add_key(states, row->keys[ROLE_STATE]);
        if (has_action && !step->lacks_action)
            step->action = labels_add_key(actions, row->keys[ROLE_ACTION]);
        if (has_next && !step->lacks_next) {
            labels_expect(states, &row->keys[ROLE_NEXT_STATE], size, left);
            step->next = labels_add_key(states, row->keys[ROLE_NEXT_STATE]);
        }
    }
}

void labelled_scan(Labelling *labelling, void (*take)(void *, const Batch *)) {
    const ColumnSet *sets = labelling->schema->sets;
    size_t parts = 0;
    for (Role role = 0; role <= ROLE_NEXT_STATE; role++)
        parts += sets[role].count > 1 ? sets[role].count : 0;
    size_t size = sizeof(LabelledRow) + parts * sizeof(Text);
    reader_scan(labelling->schema->reader, &(Scan){.context = labelling,
                                                   .record_size = size,
                                                   .decode = decode_labelled,
                                                   .digest = parts ? join_parts : NULL,
                                                   .take = take,
                                                   .scratch_size = sizeof(Joined),
                                                   .release = release_joined});
}
