#include "fit/label/table_fit.h"

#include "fit/label/caution.h"

Span judged_span(const FitOptions *options) {
    return (Span){options->gamma, options->horizon, true};
}

Span fitted_span(const FitOptions *options, bool every_step) {
    if (options->iterations)
        return (Span){options->gamma, options->iterations, false};
    return (Span){options->gamma, options->horizon, every_step};
}

Rule table_rule(const TableFit *fit, const double *otherwise) {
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

TableFit table_fit(const Model *model, const FitOptions *options) {
    TableFit fit = {model,
                    options,
                    options->policy ? policy_read(options->policy, model) : NULL,
                    model_is_log(model) ? log_mdp(model, options) : mdp_of_model(model),
                    {0}};
    // The summary of a model needs only the first step's values.
    Span span = fitted_span(options, options->output != FIT_SUMMARY || model_is_log(model));
    if (fit.given) {
        Rule rule = table_rule(&fit, NULL);
        fit.schedule = follow_values(&fit.mdp, &rule, span);
    } else {
        fit.schedule = schedule_best(&fit.mdp, span);
    }
    if (options->iterations)
        fit.schedule.error += distance_to_limit(&fit.schedule, options->gamma);
    return fit;
}

void table_fit_free(TableFit *fit) {
    if (fit->given)
        policy_free(fit->given);
    mdp_free(&fit->mdp);
    schedule_free(&fit->schedule);
}
