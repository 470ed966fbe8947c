#include "fit/label/estimate.h"

#include "base/error.h"
#include "base/parallel.h"
#include "fit/label/caution.h"
#include "fit/label/judge.h"

#include <gsl/gsl_cdf.h>

typedef struct {
    const TableFit *fit;
    Slice whole;
    bool refits;
    Noise noise; // in the whole, unless it refits
    Judgement folds[FIT_FOLDS];
    bool heard[FIT_FOLDS]; // a fold with none of the rows, or with all, has nothing to say
} Crossing;

// For a policy that owes nothing to the rows, so all of them may make the first guess.
static Judgement judge_fixed(const Crossing *crossing, const Slice *rows) {
    Rule rule = table_rule(crossing->fit, NULL);
    return judge(&(Hearing){crossing->fit, &crossing->whole, &rule, &crossing->whole,
                            &crossing->noise, rows});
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
    Judgement judgement = judge(&(Hearing){fit, &crossing->whole, &rule, &others, &noise, rows});
    noise_free(&noise);
    table_fit_free(&refit);
    slice_free(&others);
    return judgement;
}

static void judge_fold(void *context, size_t fold, size_t worker) {
    (void)worker;
    Crossing *crossing = context;
    Slice rows = slice_fold(crossing->fit->model, fold);
    crossing->heard[fold] = rows.size > 0 && rows.size < crossing->whole.size * (1 - 1e-9);
    if (crossing->heard[fold])
        crossing->folds[fold] =
            crossing->refits ? judge_refit(crossing, &rows, fold) : judge_fixed(crossing, &rows);
    slice_free(&rows);
}

static void pool_folds(const Judgement *folds, size_t count, bool hedged, FitSummary *summary) {
    double values[FIT_FOLDS] = {0}, mean = 0, variance = 0, upside = 0, between = 0;
    for (size_t k = 0; k < count; k++)
        values[k] = hedged ? folds[k].hedged : folds[k].unbiased;
    double origin = isfinite(values[0]) ? values[0] : 0; // so that equal values keep every digit
    for (size_t k = 0; k < count; k++) {
        mean += (values[k] - origin) / count;
        variance += folds[k].variance / count;
        upside += (folds[k].upside + folds[k].unbiased - values[k]) / count;
    }
    mean += origin;
    for (size_t k = 0; k < count; k++)
        between += pow(values[k] - mean, 2);

    // The delta method trusts the Markov property. The spread between folds does not.
    double margin = gsl_cdf_ugaussian_Pinv(0.975) * sqrt(variance);
    if (count > 1)
        margin = fmax(margin,
                      gsl_cdf_tdist_Pinv(0.975, count - 1) * sqrt(between / (count * (count - 1))));

    // What remains grows with the overfitting: the first guess errs to second order, and the real
    // policy had a quarter more rows than its stand-ins.
    double overfit = fabs(summary->fitted - mean);
    margin += isfinite(overfit) ? overfit / (2 * (FIT_FOLDS - 1)) : 0;
    summary->estimate = mean;
    summary->low = mean - margin;
    summary->high = mean + margin + fmax(upside, 0);
}

static bool offers_choice(const Model *model) {
    for (uint32_t s = 0; s < model->state_count; s++)
        if (model_action_count(model, s) > 1)
            return true;
    return false;
}

void estimate_value(const TableFit *fit, FitSummary *summary) {
    Crossing crossing = {fit, slice_whole(fit->model),
                         .refits = !fit->given && offers_choice(fit->model)};
    if (!crossing.refits)
        crossing.noise = logged_noise(&crossing.whole, &fit->mdp, judged_span(fit->options));
    parallel_for(FIT_FOLDS, judge_fold, &crossing);
    size_t count = 0;
    for (size_t k = 0; k < FIT_FOLDS; k++)
        if (crossing.heard[k])
            crossing.folds[count++] = crossing.folds[k];
    if (!crossing.refits && count == 0)
        crossing.folds[count++] = judge_fixed(&crossing, &crossing.whole);
    if (count > 0) {
        pool_folds(crossing.folds, count, crossing.refits, summary);
    } else {
        note("%s: too short to hold any rows out, so there is no estimate", fit->model->name);
        summary->estimate = summary->low = summary->high = NAN;
    }
    noise_free(&crossing.noise);
    slice_free(&crossing.whole);
}
