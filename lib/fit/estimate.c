#include "fit/estimate.h"

#include "base/parallel.h"
#include "fit/caution.h"
#include "fit/judge.h"

#include <gsl/gsl_cdf.h>

typedef struct {
    const TableFit *fit;
    Slice whole;
    Noise noise; // in the whole, for a given policy
    Judgement folds[FIT_FOLDS];
} Crossing;

// A given policy was fitted to none of the rows, so all of them may make the first guess.
static Judgement judge_given(const Crossing *crossing, const Slice *rows) {
    Rule rule = table_rule(crossing->fit, NULL);
    return judge(&(Hearing){crossing->fit, &crossing->whole, &rule, &crossing->whole,
                            &crossing->noise, rows, 1.0 / FIT_FOLDS});
}

// Fits a policy to the other folds, just as the real one was fitted to them all.
static Judgement judge_refit(const Crossing *crossing, const Slice *rows, size_t fold) {
    const TableFit *fit = crossing->fit;
    const Model *model = fit->model;
    Span span = judged_span(fit->options);
    Slice others = slice_other_folds(model, fold);
    TableFit refit = {model, fit->options, NULL, slice_mdp(&others, span), {0}};
    Noise noise = logged_noise(&others, &refit.mdp, span);
    apply_caution(&refit.mdp, &others, &noise, fit->options->caution);
    refit.schedule = schedule_best(&refit.mdp, fitted_span(fit->options, true));
    for (size_t layer = 0; layer < refit.schedule.layers; layer++)
        for (uint32_t s = 0; s < model->state_count; s++)
            if (others.lacking[s])
                refit.schedule.pair[layer * refit.schedule.state_count + s] = NONE;
    Rule rule = table_rule(&refit, crossing->whole.share);
    Judgement judgement = judge(
        &(Hearing){fit, &crossing->whole, &rule, &others, &noise, rows, 1.0 / (FIT_FOLDS - 1)});
    noise_free(&noise);
    table_fit_free(&refit);
    slice_free(&others);
    return judgement;
}

static void judge_fold(void *context, size_t fold, size_t worker) {
    (void)worker;
    Crossing *crossing = context;
    Slice rows = slice_fold(crossing->fit->model, fold);
    crossing->folds[fold] =
        crossing->fit->given ? judge_given(crossing, &rows) : judge_refit(crossing, &rows, fold);
    slice_free(&rows);
}

typedef struct {
    double mean, variance; // of that mean, as the folds' own spread shows it
} Average;

static Average average_of(const double *folds) {
    double origin = isfinite(folds[0]) ? folds[0] : 0; // so that equal values keep every digit
    Average average = {0};
    for (size_t k = 0; k < FIT_FOLDS; k++)
        average.mean += (folds[k] - origin) / FIT_FOLDS;
    average.mean += origin;
    for (size_t k = 0; k < FIT_FOLDS; k++)
        average.variance += pow(folds[k] - average.mean, 2) / (FIT_FOLDS * (FIT_FOLDS - 1));
    return average;
}

void estimate_value(const TableFit *fit, FitSummary *summary) {
    Crossing crossing = {.fit = fit, .whole = slice_whole(fit->model)};
    if (fit->given)
        crossing.noise = logged_noise(&crossing.whole, &fit->mdp, judged_span(fit->options));
    parallel_for(FIT_FOLDS, judge_fold, &crossing);
    double values[FIT_FOLDS], variance = 0, upside = 0;
    for (size_t k = 0; k < FIT_FOLDS; k++) {
        const Judgement *fold = &crossing.folds[k];
        values[k] = fit->given ? fold->unbiased : fold->hedged;
        variance += fold->variance / FIT_FOLDS;
        upside +=
            (fold->upside + (isfinite(values[k]) ? fold->unbiased - values[k] : 0)) / FIT_FOLDS;
    }
    Average average = average_of(values);

    // The delta method trusts the Markov property. The spread between folds does not.
    double margin = fmax(gsl_cdf_ugaussian_Pinv(0.975) * sqrt(variance),
                         gsl_cdf_tdist_Pinv(0.975, FIT_FOLDS - 1) * sqrt(average.variance));
    // What remains grows with the overfitting: the first guess errs to second order, and the real
    // policy had a quarter more rows than its stand-ins.
    double overfit = fabs(summary->fitted - average.mean);
    margin += isfinite(overfit) ? overfit / (2 * (FIT_FOLDS - 1)) : 0;
    summary->estimate = average.mean;
    summary->low = average.mean - margin;
    summary->high = average.mean + margin + fmax(upside, 0);
    noise_free(&crossing.noise);
    slice_free(&crossing.whole);
}
