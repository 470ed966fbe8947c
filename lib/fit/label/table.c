#include "fit/label/table.h"

#include "fit/label/estimate.h"

// Rows for each state of each layer.
typedef struct {
    const TableFit *fit;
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
    const TableFit *fit = listing->fit;
    size_t layer = index / fit->model->state_count;
    uint32_t state = index % fit->model->state_count;
    Bellman bellman = mdp_bellman(&fit->mdp, fit->options->gamma);
    const double *ahead = schedule_ahead(&fit->schedule, layer);
    for (uint32_t p = fit->model->first_pair[state]; p < fit->model->first_pair[state + 1]; p++)
        put_pair(rows, listing, layer, state, p, backup_pair(&bellman, p, ahead));
}

static void write_listing(const TableFit *fit, Writer *out) {
    bool policy = fit->options->output == FIT_POLICY;
    // A given policy's last layer is for the steps that it says nothing of.
    size_t layers = fit->schedule.layers - (fit->schedule.layers > 1 && !fit->schedule.limited);
    Listing listing = {fit, table_rule(fit, NULL), false,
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

// The chance of meeting an unknown state, one that a given policy leaves out, or an action of that
// policy's that the log never saw. `mdp` is the table's own.
static double chance_uncovered(const TableFit *fit, const Mdp *mdp) {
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
    Rule rule = table_rule(fit, NULL);
    double *chances = follow_risk(mdp, &rule, fit->options->horizon, risk, layers);
    double chance = fmin(value_from(model->start, chances, model->state_count), 1);
    free(chances);
    free(risk);
    return chance;
}

static void summarise_on(const TableFit *fit, const Mdp *table, FitSummary *summary) {
    const Model *model = fit->model;
    const FitOptions *options = fit->options;
    bool own_values =
        !options->iterations && (!model_is_log(model) || fit->given || options->caution == 0);
    if (own_values) {
        summary->fitted = value_from(model->start, fit->schedule.value, model->state_count);
    } else {
        Rule rule = table_rule(fit, NULL);
        Schedule values =
            follow_values(table, &rule, (Span){options->gamma, options->horizon, false});
        summary->fitted = value_from(model->start, values.value, model->state_count);
        summary->error = fmax(summary->error, values.error);
        schedule_free(&values);
    }
    summary->uncovered = chance_uncovered(fit, table);
}

static FitSummary summarise(const TableFit *fit) {
    FitSummary summary = {.gamma = fit->options->gamma, .error = fit->schedule.error};
    if (!model_is_log(fit->model)) {
        summarise_on(fit, &fit->mdp, &summary);
        summary.estimate = summary.low = summary.high = summary.fitted;
        return summary;
    }
    Slice whole = slice_whole(fit->model);
    Mdp table = slice_mdp(&whole, judged_span(fit->options));
    slice_free(&whole);
    summarise_on(fit, &table, &summary);
    mdp_free(&table);
    estimate_value(fit, &summary);
    return summary;
}

static void note_unbounded(const TableFit *fit) {
    static const char *const kinds[] = {
        "unbounded (inf), since a loop pays for ever",
        "unbounded (-inf), since a loop that costs for ever cannot be avoided",
        "undefined, since the total of an endless loop has no limit"};
    uint32_t count[3] = {0}, first[3] = {0};
    for (uint32_t s = fit->model->state_count; s-- > 0;) {
        double value = fit->schedule.value[s];
        size_t kind = isnan(value) ? 2 : value < 0;
        if (!isfinite(value)) {
            count[kind]++;
            first[kind] = s;
        }
    }
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++)
        if (count[kind])
            note(
                "the value of %u state%s, such as '%.*s', is %s: try --gamma below 1, or --horizon",
                count[kind], count[kind] == 1 ? "" : "s",
                SHOWN(labels_text(&fit->model->states, first[kind])), kinds[kind]);
}

void fit_table(const Model *model, const FitOptions *options, Writer *out) {
    if (options->output == FIT_SUMMARY) {
        const double *start = model_start(model);
        for (uint32_t s = 0; s < model->state_count; s++)
            if (start[s] > 0 && model->unknown[s])
                fail("%s: no row leaves the start state '%.*s', so its value is unknown",
                     model->name, SHOWN(labels_text(&model->states, s)));
    }
    TableFit fit = table_fit(model, options);
    note_unbounded(&fit);
    if (options->output == FIT_SUMMARY) {
        FitSummary summary = summarise(&fit);
        fit_summary_write(&summary, out);
    } else {
        write_listing(&fit, out);
    }
    table_fit_free(&fit);
}
