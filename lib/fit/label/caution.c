#include "fit/label/caution.h"

#include "plan/follow.h"

static Schedule logged_values(const Slice *slice, const Mdp *mdp, Span span) {
    const Model *model = slice->model;
    double *weight = COPY(slice->share, model->pair_count);
    for (uint32_t s = 0; s < model->state_count; s++)
        if (slice->lacking[s] && model_action_count(model, s))
            weight[model->first_pair[s]] = 1;
    Rule rule = {1, model->state_count, model->pair_count, NULL, weight};
    Schedule values = follow_values(mdp, &rule, (Span){span.gamma, span.steps, false});
    free(weight);
    return values;
}

// One row into an endless costly loop would otherwise make every hedged value -inf.
static void shun_unbounded(Slice *slice, const Mdp *mdp) {
    Plan plan = plan_solve(mdp, 1);
    Bellman bellman = mdp_bellman(mdp, 1);
    for (uint32_t s = 0; s < slice->model->state_count; s++) {
        if (!isfinite(plan.value[s]) || slice->lacking[s])
            continue;
        double kept = 0;
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++) {
            if (!isfinite(backup_pair(&bellman, p, plan.value)))
                slice->share[p] = 0;
            kept += slice->share[p];
        }
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++)
            slice->share[p] /= kept;
    }
    plan_free(&plan);
}

Noise logged_noise(Slice *slice, const Mdp *mdp, Span span) {
    Schedule values = logged_values(slice, mdp, span);
    bool bounded = true;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        bounded &= isfinite(values.value[s]) != 0;
    if (!bounded) {
        shun_unbounded(slice, mdp);
        schedule_free(&values);
        values = logged_values(slice, mdp, span);
    }
    Noise noise = noise_of(slice, span.gamma, schedule_ahead(&values, 0));
    schedule_free(&values);
    return noise;
}

// Each state with a hedged pair gets a relay, which moves as the state's logged mixture does.
static uint32_t number_relays(const Mdp *mdp, const Model *model, const double *trust,
                              uint32_t *relay) {
    uint32_t count = 0;
    for (uint32_t s = 0; s < model->state_count; s++) {
        bool hedged = false;
        for (uint32_t p = model->first_pair[s]; p < model->first_pair[s + 1]; p++)
            hedged |= trust[p] < 1;
        bool needed = hedged && model_action_count(model, s) > 1;
        relay[s] = needed ? mdp->state_count + count++ : NONE;
    }
    for (uint32_t s = model->state_count; s < mdp->state_count; s++)
        relay[s] = NONE;
    return count;
}

void hedge(Mdp *mdp, const Slice *slice, const double *trust) {
    uint32_t *relay = NEW(uint32_t, mdp->state_count);
    size_t relays = number_relays(mdp, slice->model, trust, relay);
    if (relays == 0) {
        free(relay);
        return;
    }
    uint32_t *slot = NEW(uint32_t, mdp->state_count);
    Mdp hedged = mdp_new(mdp->state_count + relays, mdp->pair_count + relays,
                         2 * (size_t)mdp_move_count(mdp) + mdp->pair_count);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        double mean_reward = 0;
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++)
            if (relay[s] != NONE && slice->share[p] > 0)
                mean_reward += slice->share[p] * mdp->reward[p];
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++) {
            double own = relay[s] == NONE ? 1 : trust[p], reward = mdp->reward[p];
            for (uint32_t m = mdp->first_move[p]; m < mdp->first_move[p + 1]; m++)
                mdp_add_move(&hedged, mdp->next[m], own * mdp->probability[m]);
            if (own < 1) {
                mdp_add_move(&hedged, relay[s], 1 - own);
                reward += (1 - own) * (mean_reward - reward);
            }
            mdp_end_pair(&hedged, reward, own * mdp->stop[p]);
        }
        mdp_end_state(&hedged);
    }
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (relay[s] != NONE) {
            const double *share = slice->share + mdp->first_pair[s];
            mdp_end_pair(&hedged, 0, mdp_add_mixture(&hedged, mdp, s, share, slot).stop);
            mdp_end_state(&hedged);
        }
    hedged.relay_count = relays;
    free(relay);
    free(slot);
    mdp_free(mdp);
    *mdp = hedged;
}

// With n rows and a doubt of k, the posterior mean gives a pair's own mean the weight n / (n + k).
// Hedging every pair would only distort a large log, so that weight is taken relative to one with
// enough rows: at least 2k, and half of what the state's rows typically have.
double *trust_of(const Slice *slice, const Noise *noise, double caution) {
    const Model *model = slice->model;
    double *trust = NEW(double, model->pair_count);
    for (uint32_t s = 0; s < model->state_count; s++) {
        double doubt = caution * noise->doubt[s], typical = 0;
        for (uint32_t p = model->first_pair[s]; p < model->first_pair[s + 1]; p++)
            typical += slice->share[p] * slice->seen[p];
        double enough = fmax(2 * doubt, typical / 2);
        for (uint32_t p = model->first_pair[s]; p < model->first_pair[s + 1]; p++) {
            double seen = slice->seen[p];
            bool thin = doubt > 0 && slice->share[p] > 0 && seen < enough;
            trust[p] = thin ? seen / (seen + doubt) * (enough + doubt) / enough : 1;
        }
    }
    return trust;
}

// How much of the difference between the counts of a state's actions is more than chance would
// give: 1 - freedom / χ², over the whole log. It is about 0 if actions were taken uniformly.
static double preference_shown(const Slice *slice) {
    const Model *model = slice->model;
    double chi_squared = 0, freedom = 0;
    for (uint32_t s = 0; s < model->state_count; s++) {
        double rows = 0, squares = 0, pairs = 0;
        for (uint32_t p = model->first_pair[s]; p < model->first_pair[s + 1]; p++) {
            rows += slice->seen[p];
            squares += slice->seen[p] * slice->seen[p];
            pairs += slice->seen[p] > 0;
        }
        if (pairs > 1) {
            chi_squared += pairs * squares / rows - rows;
            freedom += pairs - 1;
        }
    }
    return chi_squared > freedom ? 1 - freedom / chi_squared : 0;
}

// What is not trusted is taken to be worse than the state's mean, by up to half a standard
// deviation τ = σ/√k. That is only so far as the logged policy chose to avoid it: charging for what
// is rare by chance would keep a policy from ever crossing a thin part of the log.
void apply_caution(Mdp *mdp, const Slice *slice, const Noise *noise, double caution) {
    double *trust = trust_of(slice, noise, caution), preference = preference_shown(slice);
    hedge(mdp, slice, trust);
    for (uint32_t s = 0; s < slice->model->state_count; s++)
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++)
            if (trust[p] < 1)
                mdp->reward[p] -=
                    (1 - trust[p]) * preference * sqrt(noise->variance[s] / noise->doubt[s]) / 2;
    free(trust);
}
