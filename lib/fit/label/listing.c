// A policy or its Q, as a table.
#include "fit/label/label.h"
#include "fit/label/solution.h"

// Rows for each state of each layer.
typedef struct {
    const Solution *fit;
    Rule rule;
    bool mixed, stepped; // whether there are `probability` and `step` columns
} Listing;

static void put_pair(Buffer *rows, const Listing *listing, size_t layer, uint32_t state,
                     uint32_t pair, double value) {
    const Model *model = listing->fit->model;
    put_text(rows, labels_text(&model->states, state));
    put_text(rows, model_action_label(model, pair));
    put_number(rows, value + 0.0); // never -0
    put_number(rows, model_is_log(model) ? model->log.pair_count[pair] : NAN);
    if (listing->mixed)
        put_number(rows, rule_weight(&listing->rule, layer, state, pair));
    if (listing->stepped)
        put_integer(rows, (int64_t)layer);
    end_row(rows);
}

static void put_policy_rows(void *context, size_t index, Buffer *rows) {
    const Listing *listing = context;
    const Model *model = listing->fit->model;
    size_t layer = index / model->state_count;
    uint32_t state = index % model->state_count;
    double value = schedule_values(&listing->fit->schedule, layer)[state];
    for (uint32_t p = model->first_pair[state]; p < model->first_pair[state + 1]; p++)
        if (rule_weight(&listing->rule, layer, state, p) > 0)
            put_pair(rows, listing, layer, state, p, value);
}

static void put_q_rows(void *context, size_t index, Buffer *rows) {
    const Listing *listing = context;
    const Solution *fit = listing->fit;
    size_t layer = index / fit->model->state_count;
    uint32_t state = index % fit->model->state_count;
    Bellman bellman = mdp_bellman(&fit->mdp, fit->options->gamma);
    const double *ahead = schedule_ahead(&fit->schedule, layer);
    for (uint32_t p = fit->model->first_pair[state]; p < fit->model->first_pair[state + 1]; p++)
        put_pair(rows, listing, layer, state, p, backup_pair(&bellman, p, ahead));
}

static void write_listing(const Solution *fit, Writer *out) {
    bool policy = fit->options->output == FIT_POLICY;
    // A given policy's last layer is for the steps that it says nothing of.
    size_t layers = fit->schedule.layers - (fit->schedule.layers > 1 && !fit->schedule.limited);
    Listing listing = {fit, solution_rule(fit, NULL), false,
                       fit->options->horizon || fit->schedule.layers > 1};
    if (policy && fit->given)
        for (size_t i = 0; i < MIN(layers, fit->given->layers) * fit->model->pair_count; i++)
            listing.mixed |= fit->given->weight[i] > 0 && fit->given->weight[i] < 1;
    Buffer *header = writer_row(out);
    put_fields(header, policy ? "state,action,value,seen" : "state,action,q,seen");
    if (listing.mixed)
        put_fields(header, "probability");
    if (listing.stepped)
        put_fields(header, "step");
    end_row(header);
    writer_each(out, layers * fit->model->state_count, policy ? put_policy_rows : put_q_rows,
                &listing);
}

void list_labels(const Model *model, const FitOptions *options, Writer *out) {
    Solution fit = solution_of(model, options);
    write_listing(&fit, out);
    solution_free(&fit);
}
