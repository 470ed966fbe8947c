#include "world/format/export.h"

#include "base/error.h"
#include "stream/reader.h"

typedef struct {
    const Model *model;
    const double *start; // null if the table is to have no such column
    const double *pair_weight;
} Export;

// A log's starts are shared among a state's rows, since none may begin more than its count.
static void put_state_rows(void *context, size_t state, Buffer *rows) {
    const Export *export = context;
    const Model *model = export->model;
    const double *weight = model_is_log(model) ? model->log.outcome_count : model->probability;
    double starts_left = export->start ? export->start[state] : 0;
    uint32_t end = model->first_outcome[model->first_pair[state + 1]];
    for (uint32_t pair = model->first_pair[state]; pair < model->first_pair[state + 1]; pair++) {
        for (uint32_t i = model->first_outcome[pair]; i < model->first_outcome[pair + 1]; i++) {
            put_text(rows, labels_text(&model->states, state));
            if (model->actions.count)
                put_text(rows, model_action_label(model, pair));
            put_text(rows, labels_text(&model->states, model->next[i]));
            put_number(rows, model->reward[i]);
            put_integer(rows, model->done[i]);
            put_number(rows, weight[i]);
            if (export->start) {
                bool capped = model_is_log(model) && i + 1 < end;
                double starts = capped ? MIN(starts_left, weight[i]) : starts_left;
                put_number(rows, starts);
                starts_left -= starts;
            }
            end_row(rows);
        }
    }
}

void export_table(Writer *writer, const Model *model) {
    Export export = {model, model_is_log(model) ? model->log.start_count : model->start, NULL};
    for (uint32_t state = 0; export.start && state < model->state_count; state++)
        if (export.start[state] > 0 && !model_action_count(model, state))
            fail("%s: the table cannot say that episodes start in '%.*s', which has no rows",
                 model->name, SHOWN(labels_text(&model->states, state)));

    Buffer *header = writer_row(writer);
    put_fields(header, model->actions.count ? "state,action" : "state");
    put_fields(header, "next_state,reward,done");
    put_fields(header, model_is_log(model) ? "count" : "probability");
    if (export.start)
        put_fields(header, "start");
    end_row(header);
    writer_each(writer, model->state_count, put_state_rows, &export);
}

static void put_matrix_label(Buffer *row, const Model *model, uint32_t state) {
    Text label = labels_text(&model->states, state);
    put_text(row, label.length ? label : text_of("(end)"));
}

static void put_matrix_row(void *context, size_t state, Buffer *row) {
    const Export *export = context;
    const Model *model = export->model;
    double *cell = NEW(double, model->state_count);
    for (uint32_t pair = model->first_pair[state]; pair < model->first_pair[state + 1]; pair++)
        for (uint32_t i = model->first_outcome[pair]; i < model->first_outcome[pair + 1]; i++)
            cell[model->next[i]] += export->pair_weight[pair] * model->probability[i];
    if (!model_action_count(model, state) && !model->unknown[state])
        cell[state] = 1;
    put_matrix_label(row, model, state);
    for (uint32_t next = 0; next < model->state_count; next++)
        put_number(row, cell[next]);
    end_row(row);
    free(cell);
}

static bool only_stays(const Model *model, uint32_t state) {
    uint32_t end = model->first_outcome[model->first_pair[state + 1]];
    for (uint32_t i = model->first_outcome[model->first_pair[state]]; i < end; i++)
        if (model->next[i] != state)
            return false;
    return true;
}

void export_matrix(Writer *writer, const Model *model, const double *pair_weight) {
    if (model->state_count >= MOST_COLUMNS)
        fail("%s: %u states are too many for a matrix, which may have %d; use --emit table",
             model->name, model->state_count, MOST_COLUMNS - 1);
    uint32_t i = 0;
    while (i < model->outcome_count && (!model->done[i] || only_stays(model, model->next[i])))
        i++;
    if (i < model->outcome_count)
        note("a matrix cannot say that some episodes end on entering '%.*s'",
             SHOWN(labels_text(&model->states, model->next[i])));
    Buffer *header = writer_row(writer);
    put_fields(header, "state");
    for (uint32_t state = 0; state < model->state_count; state++)
        put_matrix_label(header, model, state);
    end_row(header);
    writer_each(writer, model->state_count, put_matrix_row, &(Export){model, NULL, pair_weight});
}
