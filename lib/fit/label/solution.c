#include "fit/label/solution.h"

#include "fit/label/caution.h"

Span judged_span(const FitOptions *options) {
    return (Span){options->gamma, options->horizon, true};
}

Span fitted_span(const FitOptions *options, bool every_step) {
    if (options->iterations)
        return (Span){options->gamma, options->iterations, false};
    return (Span){options->gamma, options->horizon, every_step};
}

Rule solution_rule(const Solution *fit, const double *otherwise) {
    const Model *model = fit->model;
    if (fit->given)
        return (Rule){fit->given->layers, model->state_count, model->pair_count, NULL,
                      fit->given->weight};
    return (Rule){fit->schedule.layers, model->state_count, model->pair_count, &fit->schedule,
                  otherwise};
}

static Mdp log_mdp(const Model *model, const FitOptions *options) {
    Span span = judged_span(options);
    Slice whole = slice_whole(model);
    Mdp mdp = slice_mdp(&whole, span);
    if (options->caution > 0 && !options->policy && slice_is_noisy(&whole)) {
        Noise noise = logged_noise(&whole, &mdp, span);
        apply_caution(&mdp, &whole, &noise, options->caution);
        noise_free(&noise);
    }
    slice_free(&whole);
    return mdp;
}

// ‖V(N) - V*‖ ≤ γ/(1 - γ) ‖V(N) - V(N-1)‖
static double distance_to_limit(const Schedule *iterates, double gamma) {
    const double *before = schedule_ahead(iterates, 0);
    double change = 0;
    for (uint32_t s = 0; s < iterates->state_count; s++)
        change = fmax(change, fabs(iterates->value[s] - before[s]));
    return change > 0 ? change * gamma / (1 - gamma) : 0;
}

static void note_unbounded(const Solution *fit) {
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

Solution solution_of(const Model *model, const FitOptions *options) {
    Solution fit = {model,
                    options,
                    options->policy ? policy_read(options->policy, model) : NULL,
                    model_is_log(model) ? log_mdp(model, options) : mdp_of_model(model),
                    {0}};
    // The summary of a model needs only the first step's values.
    Span span = fitted_span(options, options->output != FIT_SUMMARY || model_is_log(model));
    if (fit.given) {
        Rule rule = solution_rule(&fit, NULL);
        fit.schedule = follow_values(&fit.mdp, &rule, span);
    } else {
        fit.schedule = schedule_best(&fit.mdp, span);
    }
    if (options->iterations)
        fit.schedule.error += distance_to_limit(&fit.schedule, options->gamma);
    note_unbounded(&fit);
    return fit;
}

void solution_free(Solution *fit) {
    if (fit->given)
        policy_free(fit->given);
    mdp_free(&fit->mdp);
    schedule_free(&fit->schedule);
}
