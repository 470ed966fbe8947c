// fitq --emit summary, for labels.
#include "fit/label/estimate.h"
#include "fit/label/label.h"

static Starts starts_asked(const Model *model, const FitOptions *options) {
    bool every_state = options->each_start && !options->world.from && !options->world.start;
    const double *weight = every_state ? NULL : model_start(model);
    Starts starts = {model, 0, NEW(uint32_t, model->state_count)};
    for (uint32_t s = 0; s < model->state_count; s++) {
        if (every_state ? model_action_count(model, s) == 0 : weight[s] == 0)
            continue;
        if (model->unknown[s])
            fail("%s: no row leaves the start state '%.*s', so its value is unknown", model->name,
                 SHOWN(labels_text(&model->states, s)));
        starts.states[starts.count++] = s;
    }
    if (options->each_start)
        return starts;
    free(starts.states);
    return (Starts){model, 1, NULL};
}

// From each state, the chance of meeting an unknown state, one that a given policy leaves out, or
// an action of that policy's that the log never saw. `mdp` is the table's own.
static double *chances_uncovered(const Solution *fit, const Mdp *mdp) {
    const Model *model = fit->model;
    const Policy *given = fit->given;
    size_t layers = given ? given->layers : 1;
    double *risk = NEW(double, layers * mdp->state_count);
    for (size_t layer = 0; layer < layers; layer++) {
        double *here = risk + layer * mdp->state_count;
        if (given)
            for (uint32_t s = 0; s < model->state_count; s++) {
                size_t at = layer * model->state_count + s;
                here[s] = given->uncovered[at] ? 1 : given->unseen[at];
            }
        if (model_is_log(model) && memchr(model->unknown, true, model->state_count))
            here[model->state_count] = 1;
    }
    Rule rule = solution_rule(fit, NULL);
    double *chances = follow_risk(mdp, &rule, fit->options->horizon, risk, layers);
    free(risk);
    return chances;
}

// As if the table were the truth.
static void measure_on(const Solution *fit, const Mdp *table, const Starts *starts, Figures *rows) {
    const FitOptions *options = fit->options;
    bool own_values =
        !options->iterations && (!model_is_log(fit->model) || fit->given || options->caution == 0);
    Rule rule = solution_rule(fit, NULL);
    Schedule values =
        own_values ? fit->schedule
                   : follow_values(table, &rule, (Span){options->gamma, options->horizon, false});
    double *uncovered = chances_uncovered(fit, table);
    for (size_t i = 0; i < starts->count; i++) {
        double value = value_at_start(starts, i, values.value);
        rows[i] = (Figures){options->gamma,
                            value,
                            value,
                            value,
                            value,
                            fmin(value_at_start(starts, i, uncovered), 1),
                            fmax(fit->schedule.error, values.error)};
    }
    free(uncovered);
    if (!own_values)
        schedule_free(&values);
}

static void measure_log(const Solution *fit, const Starts *starts, Figures *rows) {
    Slice whole = slice_whole(fit->model);
    Mdp table = slice_mdp(&whole, judged_span(fit->options));
    measure_on(fit, &table, starts, rows);
    mdp_free(&table);
    estimate_values(fit, &whole, starts, rows);
    slice_free(&whole);
}

void summarise_labels(const Model *model, const FitOptions *options, Writer *out) {
    Starts starts = starts_asked(model, options);
    Solution fit = solution_of(model, options);
    Figures *rows = NEW(Figures, starts.count);
    if (model_is_log(model))
        measure_log(&fit, &starts, rows);
    else
        measure_on(&fit, &fit.mdp, &starts, rows);
    writer_header(out, starts.states ? "from," FIGURES_HEADER : FIGURES_HEADER);
    for (size_t i = 0; i < starts.count; i++) {
        Buffer *row = writer_row(out);
        if (starts.states)
            put_text(row, labels_text(&model->states, starts.states[i]));
        put_figures(row, &rows[i]);
    }
    free(rows);
    free(starts.states);
    solution_free(&fit);
}
