#include "world/table/table.h"

#include "world/rounding.h"
#include "world/table/order.h"

static void take_model_rows(void *context, const Batch *batch) {
    Labelling *labelling = context;
    Builder *builder = labelling->builder;
    labelled_number(labelling, batch);
    for (size_t row = 0; row < batch->row_count; row++) {
        const Step *step = batch_row(batch, row);
        if (step_has_gap(step))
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

static void refuse_misspelt_columns(const Schema *schema, bool is_model) {
    // In a history, a column such as "weight" or "rate" is a measurement.
    bool is_history = !schema_has(schema, ROLE_NEXT_STATE) || schema_has(schema, ROLE_EPISODE) ||
                      schema_has(schema, ROLE_STEP);
    for (Role role = ROLE_ACTION; role <= ROLE_EPISODE; role++) {
        bool weighs = role == ROLE_PROBABILITY || role == ROLE_COUNT;
        if (is_model ? role <= ROLE_REWARD || role == ROLE_DONE
                     : !weighs || (!is_history && !schema_has(schema, ROLE_COUNT)))
            schema_refuse_misspelt(schema, role, true);
    }
}

// Shifting a column of whole numbers, pandas turns 2 into 2.0, and then no row leads to another.
static void refuse_respelt_states(const Model *model) {
    for (uint32_t outcome = 0; outcome < model->outcome_count; outcome++)
        if (model_action_count(model, model->next[outcome]))
            return;
    for (uint32_t state = 0; state < model->state_count; state++) {
        Text label = labels_text(&model->states, state);
        Text whole = {label.bytes, text_ends(label, ".0") ? label.length - 2 : 0};
        uint32_t twin = whole.length ? labels_find(&model->states, whole) : NONE;
        if (twin != NONE && !model_action_count(model, twin) != !model_action_count(model, state))
            fail("%s: no row leads to another, since '%.*s' and '%.*s' are different labels: write "
                 "state and next_state the same way",
                 model->name, SHOWN(whole), SHOWN(label));
    }
}

World table_read(Reader *reader, const WorldOptions *options) {
    Schema schema = schema_find(reader, options->map);
    bool is_model = schema_has(&schema, ROLE_PROBABILITY);
    refuse_misspelt_columns(&schema, is_model);
    World world = {0};
    if (is_model) {
        world.model = model_read(&schema, options);
    } else {
        check_row_order(&schema, options->sequence);
        if (options->takes_samples && schema_is_vector(&schema, ROLE_STATE))
            world.samples = samples_read(&schema, options);
        else
            world.model = log_read(&schema, options);
    }
    if (world.model)
        refuse_respelt_states(world.model);
    schema_free(&schema);
    return world;
}
