#include "fit/label/judge.h"

#include "fit/label/caution.h"

// The prior's own problem, hedged so that a pair seen once does not look like an endless loop. A
// state that only other rows have left is as they say.
static Mdp first_guess(const Hearing *hearing, const double *trust) {
    const Slice *prior = hearing->prior;
    Slice filled = slice_fill(prior, hearing->whole);
    Mdp mdp = slice_mdp(&filled, judged_span(hearing->fit->options));
    hedge(&mdp, prior, trust);
    slice_free(&filled);
    return mdp;
}

// Sums over the policy's discounted visits.
typedef struct {
    const Hearing *hearing;
    const Mdp *mdp;
    const Schedule *values;
    const double *trust;
    double *influence; // per pair, of the standard deviation of one row's target
    double *taken;     // per pair, of its weight
    double *unseen;    // per state, of the weight on actions that have no rows
    double unknown;    // of entries into the unknown
    Judgement judgement;
} Audit;

static double logged_target(const Slice *slice, double gamma, const double *ahead, uint32_t state) {
    double mean = 0, squares = 0;
    for (uint32_t p = slice->model->first_pair[state]; p < slice->model->first_pair[state + 1]; p++)
        if (slice->share[p] > 0)
            mean += slice->share[p] * mean_target(slice, gamma, ahead, p, &squares);
    return mean;
}

// The rows' mean residual says how far a guess at Q is from the truth. Dividing by the chance of
// having any row, 1 - exp(-expected), makes up for the pairs that have none. For thin pairs this is
// noisy, and it is hedged just as the guess was.
static void correct_guess(Audit *audit, uint32_t pair, double visits, const double *ahead,
                          double logged) {
    const Hearing *hearing = audit->hearing;
    Bellman bellman = mdp_bellman(audit->mdp, hearing->fit->options->gamma);
    double guess = backup_pair(&bellman, pair, ahead), trust = audit->trust[pair], squares = 0;
    double seen = hearing->rows->seen[pair],
           expected = hearing->prior->seen[pair] * hearing->rows->size / hearing->prior->size;
    double error = 0;
    if (seen > 0 && expected > 0)
        error = (mean_target(hearing->rows, bellman.gamma, ahead, pair, &squares) - guess) /
                -expm1(-expected);
    audit->judgement.unbiased += visits * error;
    audit->judgement.hedged +=
        visits * (trust < 1 ? trust * error + (1 - trust) * (logged - guess) : error);
}

static void audit_layer(void *context, size_t layer, const double *visits) {
    Audit *audit = context;
    const Hearing *hearing = audit->hearing;
    const Model *model = hearing->fit->model;
    const Policy *given = hearing->fit->given;
    const Mdp *mdp = audit->mdp;
    const double *ahead = schedule_ahead(audit->values, layer);
    double gamma = hearing->fit->options->gamma;
    Noise noise = noise_of(hearing->whole, gamma, ahead);
    for (uint32_t s = 0; s < model->state_count; s++) {
        if (visits[s] == 0)
            continue;
        double logged = logged_target(hearing->prior, gamma, ahead, s);
        if (given)
            audit->unseen[s] +=
                visits[s] * given->unseen[policy_layer(given, layer) * model->state_count + s];
        for (uint32_t p = model->first_pair[s]; p < model->first_pair[s + 1]; p++) {
            double taken = visits[s] * rule_weight(hearing->rule, layer, s, p);
            if (taken == 0)
                continue;
            // A few rows that happen to agree are no proof, so two of the state's join them.
            double squares = noise.squares[p] + 2 * noise.variance[s];
            audit->influence[p] += taken * sqrt(squares / (hearing->whole->seen[p] + 1));
            audit->taken[p] += taken;
            correct_guess(audit, p, taken, ahead, logged);
            for (uint32_t m = mdp->first_move[p]; m < mdp->first_move[p + 1]; m++)
                if (mdp->next[m] == model->state_count)
                    audit->unknown += gamma * taken * mdp->probability[m];
        }
    }
    noise_free(&noise);
}

typedef struct {
    double least, most;
} Range;

// Of the one-step targets from the states `begin` up to `end`.
static Range range_of_targets(const Audit *audit, uint32_t begin, uint32_t end) {
    const Slice *whole = audit->hearing->whole;
    const uint32_t *first_outcome = whole->model->first_outcome,
                   *first_pair = whole->model->first_pair;
    const double *value = schedule_ahead(audit->values, 0);
    double gamma = audit->hearing->fit->options->gamma;
    Range range = {INFINITY, -INFINITY};
    for (uint32_t o = first_outcome[first_pair[begin]]; o < first_outcome[first_pair[end]]; o++) {
        uint32_t next = slice_next(whole, o);
        double target = whole->reward[o] + (next == NONE ? 0 : gamma * value[next]);
        if (isfinite(target))
            range = (Range){MIN(range.least, target), MAX(range.most, target)};
    }
    return range;
}

// The variance that comes of having seen only so many episodes begin.
static double start_variance(const Solution *fit, const double *value, double mean) {
    const Model *model = fit->model;
    const FitOptions *options = fit->options;
    if (options->world.from || options->world.start || options->each_start ||
        model->log.episodes <= 1)
        return 0;
    double variance = 0;
    for (uint32_t s = 0; s < model->state_count; s++)
        variance +=
            model->start[s] > 0 ? model->start[s] * (value[s] - mean) * (value[s] - mean) : 0;
    return variance / (model->log.episodes - 1);
}

// The chance of an outcome that a pair has yet to show. If its n rows agree, that may be anything
// up to 1 - 0.025^(1/n), where each other pair that is `steady`, repeated and never varying, is a
// sign that the world has no noise and counts as one more row. If they vary, it is Good and
// Turing's: the share of the outcomes that were seen once.
static double chance_of_surprise(const Slice *whole, uint32_t pair, double steady) {
    if (!pair_varies(whole, pair))
        return -expm1(log(0.025) / (whole->seen[pair] + fmax(steady - 1, 0)));
    double lone = 0;
    for (uint32_t o = whole->model->first_outcome[pair]; o < whole->model->first_outcome[pair + 1];
         o++)
        lone += whole->count[o] == 1;
    return lone / whole->seen[pair];
}

// The worst that one pair could hide, if that outcome lay as far off as the state's others do, or
// as the largest reward.
static double worst_surprise(const Audit *audit) {
    const Slice *whole = audit->hearing->whole;
    const Model *model = whole->model;
    double steady = 0, largest_reward = 0, worst = 0;
    for (uint32_t p = 0; p < model->pair_count; p++)
        steady += whole->seen[p] > 1 && !pair_varies(whole, p);
    for (uint32_t o = 0; o < model->outcome_count; o++)
        largest_reward = MAX(largest_reward, fabs(whole->reward[o]));
    for (uint32_t s = 0; s < model->state_count; s++) {
        double most = 0;
        for (uint32_t p = model->first_pair[s]; p < model->first_pair[s + 1]; p++)
            if (audit->taken[p] > 0)
                most = fmax(most, audit->taken[p] * chance_of_surprise(whole, p, steady));
        if (most > 0) {
            Range range = range_of_targets(audit, s, s + 1);
            worst = fmax(worst, most * fmax(range.most - range.least, largest_reward));
        }
    }
    return worst;
}

// By the delta method, Var V = Σ visits(s,a)² σ²(s,a) / n(s,a). An action that has no rows counts
// as one row whose target could be any in the log.
static void run_audit(Audit *audit, Visits *visits, const double *start) {
    const Hearing *hearing = audit->hearing;
    const Model *model = hearing->fit->model;
    const double *value = audit->values->value;
    double variance = start_variance(hearing->fit, value, audit->judgement.hedged);
    audit->influence = NEW(double, model->pair_count);
    audit->taken = NEW(double, model->pair_count);
    audit->unseen = NEW(double, model->state_count);
    visits_from(visits, start, audit_layer, audit);
    Range range = range_of_targets(audit, 0, model->state_count);
    for (uint32_t p = 0; p < model->pair_count; p++)
        variance += audit->influence[p] * audit->influence[p] / hearing->whole->seen[p];
    for (uint32_t s = 0; s < model->state_count; s++)
        variance += pow(audit->unseen[s] * (range.most - range.least) / 2, 2);
    audit->judgement.variance = variance;
    audit->judgement.surprise = worst_surprise(audit);
    audit->judgement.upside =
        audit->unknown * fmax(fmax(range.most, 0) - value[model->state_count], 0);
    free(audit->influence);
    free(audit->taken);
    free(audit->unseen);
}

Judgement *judge(const Hearing *hearing, const Starts *starts) {
    const Model *model = hearing->fit->model;
    double *trust = trust_of(hearing->prior, hearing->noise, 1);
    Mdp mdp = first_guess(hearing, trust);
    Schedule values = follow_values(&mdp, hearing->rule, judged_span(hearing->fit->options));
    Visits *visits = visits_open(&mdp, hearing->rule, judged_span(hearing->fit->options));
    Judgement *judgements = NEW(Judgement, starts->count);
    for (size_t i = 0; i < starts->count; i++) {
        double guess = value_at_start(starts, i, values.value);
        Audit audit = {hearing, &mdp, &values, trust, .judgement = {guess, guess, 0, 0, 0}};
        double *alone = NEW(double, model->state_count);
        if (starts->states)
            alone[starts->states[i]] = 1;
        if (isfinite(guess))
            run_audit(&audit, visits, starts->states ? alone : model->start);
        judgements[i] = audit.judgement;
        free(alone);
    }
    visits_close(visits);
    schedule_free(&values);
    mdp_free(&mdp);
    free(trust);
    return judgements;
}
