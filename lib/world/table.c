#include "world/table.h"

#include "world/episodes.h"
#include "world/rounding.h"

static void take_model_rows(void *context, const Batch *batch) {
    Labelling *labelling = context;
    Builder *builder = labelling->builder;
    labelled_number(labelling, batch);
    for (size_t row = 0; row < batch->row_count; row++) {
        const Step *step = &labelled_row(labelling, batch, row)->step;
        if (step->lacks_state || (step->lacks_next && !step->done))
            fail_at(batch_place(batch, row), "a state is missing, and a model cannot have gaps");
        uint32_t next = step->lacks_next ? labels_add(&builder->states, text_of("")) : step->next;
        builder_add(builder, (Outcome){step->state, step->action, next, step->done, step->reward,
                                       step->weight});
        builder->finest_digit = finer_digit(builder->finest_digit, step->last_digit);
        if (schema_has(labelling->schema, ROLE_START))
            builder_add_start(builder, step->state, step->start);
    }
}

static Model *model_read(const Schema *schema, const WorldOptions *options) {
    const char *name = reader_file(schema->reader);
    if (!schema_has(schema, ROLE_NEXT_STATE))
        fail("%s: it has a probability column, as a model does, but no next_state; if it is a log, "
             "give --map probability=",
             name);
    Builder builder = {.keeps_zeros = true};
    labelled_scan(&(Labelling){.schema = schema, .missing = options->missing, .builder = &builder},
                  take_model_rows);
    return builder_model(&builder, name);
}

World table_read(Reader *reader, const WorldOptions *options) {
    Schema schema = schema_find(reader, options->map);
    bool is_model = schema_has(&schema, ROLE_PROBABILITY);
    for (Role role = ROLE_ACTION; role <= ROLE_EPISODE; role++)
        if (!is_model || role <= ROLE_REWARD || role == ROLE_DONE)
            schema_refuse_misspelt(&schema, role);
    World world = {0};
    if (is_model) {
        world.model = model_read(&schema, options);
    } else {
        episodes_check_schema(&schema, options);
        if (options->takes_samples && schema_is_vector(&schema, ROLE_STATE))
            world.samples = samples_read(&schema, options);
        else
            world.model = log_read(&schema, options);
    }
    schema_free(&schema);
    return world;
}
