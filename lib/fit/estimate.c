#include "fit/estimate.h"

#include "base/parallel.h"
#include "fit/caution.h"

#include <gsl/gsl_cdf.h>

// A policy's value on some rows, and how far off that may be.
typedef struct {
    double value;
    double variance; // from noise, had the rows been as many as the whole log's
    double upside;   // what the value would gain if unknown states were the best ones
} Verdict;

typedef struct {
    const TableFit *fit;
    const Slice *whole;
    const Rule *rule;
    const Mdp *mdp;
    const Schedule *values;
    double *influence; // per pair, Σ over steps of discounted visits × the sd of one row's target
    double *unseen;    // per state, discounted visits × the weight on actions that have no rows
    double unknown;    // discounted entries into the unknown
} Audit;

static void audit_layer(void *context, size_t layer, const double *visits) {
    Audit *audit = context;
    const Model *model = audit->fit->model;
    const Policy *given = audit->fit->given;
    const Mdp *mdp = audit->mdp;
    double gamma = audit->fit->options->gamma;
    Noise noise = noise_of(audit->whole, gamma, schedule_ahead(audit->values, layer));
    for (uint32_t s = 0; s < model->state_count; s++) {
        if (given)
            audit->unseen[s] +=
                visits[s] * given->unseen[policy_layer(given, layer) * model->state_count + s];
        for (uint32_t p = model->first_pair[s]; p < model->first_pair[s + 1]; p++) {
            double taken = visits[s] * rule_weight(audit->rule, layer, s, p);
            if (taken == 0)
                continue;
            // A few rows that happen to agree are no proof, so two of the state's join them.
            double variance =
                (noise.squares[p] + 2 * noise.variance[s]) / (audit->whole->seen[p] + 1);
            audit->influence[p] += taken * sqrt(variance);
            for (uint32_t m = mdp->first_move[p]; m < mdp->first_move[p + 1]; m++)
                audit->unknown +=
                    mdp->next[m] == model->state_count ? gamma * taken * mdp->probability[m] : 0;
        }
    }
    noise_free(&noise);
}

typedef struct {
    double least, most;
} Range;

// Of the one-step targets anywhere in the log.
static Range range_of_targets(const Slice *whole, double gamma, const double *value) {
    Range range = {INFINITY, -INFINITY};
    for (uint32_t o = 0; o < whole->model->outcome_count; o++) {
        uint32_t next = slice_next(whole, o);
        double target = whole->reward[o] + (next == NONE ? 0 : gamma * value[next]);
        if (isfinite(target))
            range = (Range){fmin(range.least, target), fmax(range.most, target)};
    }
    return range;
}

// The variance that comes of having seen only so many episodes begin.
static double start_variance(const TableFit *fit, const double *value, double mean) {
    const Model *model = fit->model;
    if (fit->options->from || fit->options->start || model->log.episodes <= 1)
        return 0;
    double variance = 0;
    for (uint32_t s = 0; s < model->state_count; s++)
        variance +=
            model->start[s] > 0 ? model->start[s] * (value[s] - mean) * (value[s] - mean) : 0;
    return variance / (model->log.episodes - 1);
}

// By the delta method, Var V = Σ visits(s,a)² σ²(s,a) / n(s,a). An action that has no rows counts
// as one row whose target could be any in the log.
static Verdict judge_on(const Mdp *mdp, const TableFit *fit, const Slice *whole, const Rule *rule) {
    const Model *model = fit->model;
    Span span = judged_span(fit->options);
    Schedule values = follow_values(mdp, rule, span);
    Verdict verdict = {.value = value_from(model->start, values.value, model->state_count)};
    if (isfinite(verdict.value)) {
        Audit audit = {fit,
                       whole,
                       rule,
                       mdp,
                       &values,
                       NEW(double, model->pair_count),
                       NEW(double, model->state_count),
                       0};
        follow_visits(mdp, rule, span, model->start, audit_layer, &audit);
        Range range = range_of_targets(whole, span.gamma, schedule_ahead(&values, 0));
        verdict.variance = start_variance(fit, values.value, verdict.value);
        for (uint32_t p = 0; p < model->pair_count; p++)
            verdict.variance += audit.influence[p] * audit.influence[p] / whole->seen[p];
        for (uint32_t s = 0; s < model->state_count; s++)
            verdict.variance += pow(audit.unseen[s] * (range.most - range.least) / 2, 2);
        verdict.upside = audit.unknown * fmax(range.most - values.value[model->state_count], 0);
        free(audit.influence);
        free(audit.unseen);
    }
    schedule_free(&values);
    return verdict;
}

// On its own, a pair seen once can look like an endless loop, and one not seen has no value at all.
// So each gets one more row: the posterior mean from `prior`, which is n / (n + k) its own rows
// there, and for the rest its state's.
static Verdict judge(const TableFit *fit, const Slice *whole, const Rule *rule, const Slice *rows,
                     const Slice *prior, const Noise *noise) {
    const Model *model = fit->model;
    double *own = NEW(double, model->pair_count), *trust = NEW(double, model->pair_count);
    for (uint32_t s = 0; s < model->state_count; s++)
        for (uint32_t p = model->first_pair[s]; p < model->first_pair[s + 1]; p++) {
            double seen = prior->seen[p];
            own[p] = seen > 0 ? seen / (seen + noise->doubt[s]) : 0;
            bool shrunk = noise->doubt[s] > 0 && whole->share[p] > 0;
            trust[p] = shrunk ? (rows->seen[p] + own[p]) / (rows->seen[p] + 1) : 1;
        }
    Slice blend = slice_blend(rows, prior, own);
    Mdp mdp = slice_mdp(&blend, judged_span(fit->options));
    hedge(&mdp, whole, trust, NULL);
    Verdict verdict = judge_on(&mdp, fit, whole, rule);
    mdp_free(&mdp);
    slice_free(&blend);
    free(own);
    free(trust);
    return verdict;
}

typedef struct {
    const TableFit *fit;
    Slice whole;
    Noise noise;
    Verdict verdicts[FIT_FOLDS];
} Crossing;

// Fits a policy to the other folds, just as the real one was fitted to them all.
static Verdict judge_refit(const Crossing *crossing, const Slice *rows, size_t fold) {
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
    Verdict verdict = judge(fit, &crossing->whole, &rule, rows, &others, &noise);
    noise_free(&noise);
    table_fit_free(&refit);
    slice_free(&others);
    return verdict;
}

static void judge_fold(void *context, size_t fold, size_t worker) {
    (void)worker;
    Crossing *crossing = context;
    const TableFit *fit = crossing->fit;
    Slice rows = slice_fold(fit->model, fold);
    Rule rule = table_rule(fit, NULL);
    crossing->verdicts[fold] =
        fit->given ? judge(fit, &crossing->whole, &rule, &rows, &crossing->whole, &crossing->noise)
                   : judge_refit(crossing, &rows, fold);
    slice_free(&rows);
}

void estimate_value(const TableFit *fit, FitSummary *summary) {
    Crossing crossing = {.fit = fit, .whole = slice_whole(fit->model)};
    Mdp plain = slice_mdp(&crossing.whole, judged_span(fit->options));
    crossing.noise = logged_noise(&crossing.whole, &plain, judged_span(fit->options));
    mdp_free(&plain);
    parallel_for(FIT_FOLDS, judge_fold, &crossing);
    Verdict mean = {0};
    for (size_t k = 0; k < FIT_FOLDS; k++) {
        mean.value += (crossing.verdicts[k].value - crossing.verdicts[0].value) / FIT_FOLDS;
        mean.variance += crossing.verdicts[k].variance / FIT_FOLDS;
        mean.upside += crossing.verdicts[k].upside / FIT_FOLDS;
    }
    mean.value += crossing.verdicts[0].value;
    double between = 0;
    for (size_t k = 0; k < FIT_FOLDS; k++)
        between += pow(crossing.verdicts[k].value - mean.value, 2) / (FIT_FOLDS - 1);

    // A given policy was fitted to none of the rows, so all can judge it. A found one had a quarter
    // more rows than its stand-ins, which wins back part of the way to what it claims.
    if (fit->given) {
        Rule rule = table_rule(fit, NULL);
        mean =
            judge(fit, &crossing.whole, &rule, &crossing.whole, &crossing.whole, &crossing.noise);
    } else {
        mean.upside += fmax(summary->fitted - mean.value, 0) / (2 * (FIT_FOLDS - 1));
    }
    // The delta method trusts the Markov property. The spread between folds does not.
    double margin = fmax(gsl_cdf_ugaussian_Pinv(0.975) * sqrt(mean.variance),
                         gsl_cdf_tdist_Pinv(0.975, FIT_FOLDS - 1) * sqrt(between / FIT_FOLDS));
    summary->estimate = mean.value;
    summary->low = mean.value - margin;
    summary->high = mean.value + margin + mean.upside;
    noise_free(&crossing.noise);
    slice_free(&crossing.whole);
}
