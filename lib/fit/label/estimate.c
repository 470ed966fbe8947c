#include "fit/label/estimate.h"

#include "base/parallel.h"
#include "fit/label/caution.h"

#define NORMAL_QUANTILE 1.959963984540054 // at 97.5%

typedef struct {
    const Solution *fit;
    const Slice *whole;
    const Starts *starts;
    bool refits;
    Noise noise; // in the whole, unless it refits

    // Per start. Null for a fold with none of the rows, or with all, which has nothing to say.
    Judgement *folds[FIT_FOLDS];
} Crossing;

// For a policy that owes nothing to the rows, so all of them may make the first guess.
static Judgement *judge_fixed(const Crossing *crossing, const Slice *rows) {
    Rule rule = solution_rule(crossing->fit, NULL);
    return judge(
        &(Hearing){crossing->fit, crossing->whole, &rule, crossing->whole, &crossing->noise, rows},
        crossing->starts);
}

// Fits a policy to the other folds, just as the real one was fitted to them all.
static Judgement *judge_refit(const Crossing *crossing, const Slice *rows, size_t fold) {
    const Solution *fit = crossing->fit;
    const Model *model = fit->model;
    Span span = judged_span(fit->options);
    Slice others = slice_other_folds(model, fold);
    Solution refit = {model, fit->options, NULL, slice_mdp(&others, span), {0}};
    Noise noise = logged_noise(&others, &refit.mdp, span);
    apply_caution(&refit.mdp, &others, &noise, fit->options->caution);
    refit.schedule = schedule_best(&refit.mdp, fitted_span(fit->options, true));
    for (size_t layer = 0; layer < refit.schedule.layers; layer++)
        for (uint32_t s = 0; s < model->state_count; s++)
            if (others.lacking[s])
                refit.schedule.pair[layer * refit.schedule.state_count + s] = NONE;
    Rule rule = solution_rule(&refit, crossing->whole->share);
    Judgement *judgements =
        judge(&(Hearing){fit, crossing->whole, &rule, &others, &noise, rows}, crossing->starts);
    noise_free(&noise);
    solution_free(&refit);
    slice_free(&others);
    return judgements;
}

static void judge_fold(void *context, size_t fold, size_t worker) {
    (void)worker;
    Crossing *crossing = context;
    Slice rows = slice_fold(crossing->fit->model, fold);
    if (rows.size > 0 && rows.size < crossing->whole->size * (1 - 1e-9))
        crossing->folds[fold] =
            crossing->refits ? judge_refit(crossing, &rows, fold) : judge_fixed(crossing, &rows);
    slice_free(&rows);
}

static void add_estimate(const Crossing *crossing, size_t count, size_t start, Figures *row) {
    double values[FIT_FOLDS], variance = 0, surprise = 0, upside = 0;
    for (size_t k = 0; k < count; k++) {
        const Judgement *fold = &crossing->folds[k][start];
        values[k] = crossing->refits ? fold->hedged : fold->unbiased;
        variance += fold->variance / (double)count;
        surprise += fold->surprise / (double)count;
        upside += (fold->upside + fold->unbiased - values[k]) / (double)count;
    }
    // The delta method trusts the Markov property. The spread between folds does not.
    Pooled pooled = pool_folds(values, count);
    double margin = fmax(fmax(NORMAL_QUANTILE * sqrt(variance), pooled.margin), surprise);
    set_interval(row, pooled.mean, margin);
    row->high += fmax(upside, 0);
}

static bool offers_choice(const Model *model) {
    for (uint32_t s = 0; s < model->state_count; s++)
        if (model_action_count(model, s) > 1)
            return true;
    return false;
}

void estimate_values(const Solution *fit, Slice *whole, const Starts *starts, Figures *rows) {
    Crossing crossing = {fit, whole, starts, .refits = !fit->given && offers_choice(fit->model)};
    if (!crossing.refits)
        crossing.noise = logged_noise(whole, &fit->mdp, judged_span(fit->options));
    parallel_for(FIT_FOLDS, judge_fold, &crossing);
    size_t count = 0;
    for (size_t k = 0; k < FIT_FOLDS; k++)
        if (crossing.folds[k])
            crossing.folds[count++] = crossing.folds[k];
    if (!crossing.refits && count == 0)
        crossing.folds[count++] = judge_fixed(&crossing, whole);
    if (count == 0)
        note("%s: too short to hold any rows out, so there is no estimate", fit->model->name);
    for (size_t i = 0; i < starts->count; i++)
        if (count > 0)
            add_estimate(&crossing, count, i, &rows[i]);
        else
            set_interval(&rows[i], NAN, NAN);
    for (size_t k = 0; k < count; k++)
        free(crossing.folds[k]);
    noise_free(&crossing.noise);
}
