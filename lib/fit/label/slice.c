#include "fit/label/slice.h"

static Slice slice_new(const Model *model) {
    return (Slice){model,
                   0,
                   NEW(double, model->outcome_count),
                   NEW(double, model->outcome_count),
                   NEW(double, model->pair_count),
                   NEW(double, model->pair_count),
                   NEW(bool, model->state_count)};
}

// Fills in what follows from the counts.
static Slice add_up(Slice slice) {
    const Model *model = slice.model;
    for (uint32_t s = 0; s < model->state_count; s++) {
        double visits = 0;
        for (uint32_t p = model->first_pair[s]; p < model->first_pair[s + 1]; p++) {
            for (uint32_t o = model->first_outcome[p]; o < model->first_outcome[p + 1]; o++)
                slice.seen[p] += slice.count[o];
            visits += slice.seen[p];
        }
        for (uint32_t p = model->first_pair[s]; p < model->first_pair[s + 1]; p++)
            slice.share[p] = visits > 0 ? slice.seen[p] / visits : 0;
        slice.size += visits;
        slice.lacking[s] = model_action_count(model, s) ? visits == 0 : model->unknown[s];
    }
    return slice;
}

Slice slice_whole(const Model *model) {
    Slice slice = slice_new(model);
    memcpy(slice.count, model->log.outcome_count, model->outcome_count * sizeof(double));
    memcpy(slice.reward, model->reward, model->outcome_count * sizeof(double));
    return add_up(slice);
}

static Slice slice_of_folds(const Model *model, size_t fold, bool others) {
    Slice slice = slice_new(model);
    const Evidence *log = &model->log;
    for (size_t o = 0; o < model->outcome_count; o++) {
        double sum = 0;
        for (size_t k = 0; k < log->folds; k++)
            if ((k != fold) == others) {
                slice.count[o] += log->fold_count[o * log->folds + k];
                sum += log->fold_reward_sum[o * log->folds + k];
            }
        bool varies = log->reward_spread[o] > 0 && slice.count[o] > 0;
        slice.reward[o] = varies ? sum / slice.count[o] : model->reward[o];
    }
    return add_up(slice);
}

Slice slice_fold(const Model *model, size_t fold) {
    return slice_of_folds(model, fold, false);
}

Slice slice_other_folds(const Model *model, size_t fold) {
    return slice_of_folds(model, fold, true);
}

Slice slice_fill(const Slice *slice, const Slice *whole) {
    const Model *model = slice->model;
    Slice filled = slice_new(model);
    for (uint32_t s = 0; s < model->state_count; s++) {
        const Slice *source = slice->lacking[s] ? whole : slice;
        for (uint32_t p = model->first_pair[s]; p < model->first_pair[s + 1]; p++)
            for (uint32_t o = model->first_outcome[p]; o < model->first_outcome[p + 1]; o++) {
                filled.count[o] = source->count[o];
                filled.reward[o] = source->reward[o];
            }
    }
    return add_up(filled);
}

void slice_free(Slice *slice) {
    free(slice->count);
    free(slice->reward);
    free(slice->seen);
    free(slice->share);
    free(slice->lacking);
}

bool pair_varies(const Slice *slice, uint32_t pair) {
    const Model *model = slice->model;
    for (uint32_t o = model->first_outcome[pair]; o < model->first_outcome[pair + 1]; o++)
        if (slice->count[o] > 0 &&
            (slice->count[o] < slice->seen[pair] || model->log.reward_spread[o] > 0))
            return true;
    return false;
}

bool slice_is_noisy(const Slice *slice) {
    for (uint32_t p = 0; p < slice->model->pair_count; p++)
        if (pair_varies(slice, p))
            return true;
    return false;
}

static void add_pair(Mdp *mdp, const Slice *slice, uint32_t pair) {
    double reward = 0, stop = 0;
    for (uint32_t o = slice->model->first_outcome[pair]; o < slice->model->first_outcome[pair + 1];
         o++) {
        if (slice->count[o] == 0)
            continue;
        double chance = slice->count[o] / slice->seen[pair];
        uint32_t next = slice_next(slice, o);
        reward += chance * slice->reward[o];
        if (next == NONE)
            stop += chance;
        else
            mdp_add_move(mdp, next, chance);
    }
    mdp_end_pair(mdp, reward, stop);
}

static bool enters(const Mdp *mdp, uint32_t pair, uint32_t state) {
    for (uint32_t m = mdp->first_move[pair]; m < mdp->first_move[pair + 1]; m++)
        if (mdp->next[m] == state)
            return true;
    return false;
}

// Undiscounted costs have no bound but the values themselves. These are found with the unknown as a
// free ending, and again without the pairs that enter it, so that it flatters no state.
static double worst_known_value(const Mdp *mdp) {
    Mdp avoiding = *mdp;
    avoiding.reward = COPY(mdp->reward, mdp->pair_count);
    double lowest = 0;
    for (size_t pass = 0; pass < 2; pass++) {
        Plan plan = plan_solve(&avoiding, 1);
        for (uint32_t s = 0; s < mdp->state_count; s++)
            if (isfinite(plan.value[s]))
                lowest = fmin(lowest, plan.value[s]);
        plan_free(&plan);
        for (uint32_t s = 0; s < mdp->state_count; s++) {
            bool other_way = false;
            for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++)
                other_way |= mdp->reward[p] > -INFINITY && !enters(mdp, p, mdp->state_count - 1);
            for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++)
                if (other_way && enters(mdp, p, mdp->state_count - 1))
                    avoiding.reward[p] = -INFINITY;
        }
    }
    free(avoiding.reward);
    return lowest;
}

// If every state has a pair with r / (1 - γ(1 - stop)) ≥ u, no state is worth less than u. Pairs
// that enter the unknown count only where there is no other. The unknown is put one such step below
// u, or discounting would make stepping into it a way to put off a loss. Over a number of steps
// it pays that step each time, and this returns the one payment.
static double value_of_unknown(const Mdp *mdp, Span span) {
    uint32_t unknown = mdp->state_count - 1;
    double lowest = 0, worst_step = 0;
    for (uint32_t s = 0; s < unknown; s++) {
        Best best[2] = {{-INFINITY, NONE}, {-INFINITY, NONE}};
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++) {
            if (mdp->reward[p] == -INFINITY)
                continue;
            double steps = 1 / ((1 - span.gamma) + span.gamma * mdp->stop[p]);
            steps = span.steps ? 1 : steps;
            double total = mdp->reward[p] < 0 ? mdp->reward[p] * steps : 0;
            Best *kind = &best[enters(mdp, p, unknown)];
            if (kind->pair == NONE || total > kind->value ||
                (total == kind->value && mdp->reward[p] > mdp->reward[kind->pair]))
                *kind = (Best){total, p};
        }
        Best chosen = best[best[0].pair == NONE];
        if (chosen.pair != NONE) {
            lowest = fmin(lowest, chosen.value);
            worst_step = fmin(worst_step, mdp->reward[chosen.pair]);
        }
    }
    if (span.steps)
        return worst_step;
    return (isinf(lowest) ? worst_known_value(mdp) : lowest) + worst_step;
}

Mdp slice_mdp(const Slice *slice, Span span) {
    const Model *model = slice->model;
    uint32_t unknown = model->state_count;
    Mdp mdp = mdp_new((size_t)unknown + 1, (size_t)model->pair_count + 1,
                      (size_t)model->outcome_count + 1);
    bool entered = false;
    for (uint32_t s = 0; s < model->state_count; s++) {
        for (uint32_t p = model->first_pair[s]; p < model->first_pair[s + 1]; p++) {
            if (slice->seen[p] > 0)
                add_pair(&mdp, slice, p);
            else
                mdp_end_pair(&mdp, slice->lacking[s] ? 0 : -INFINITY, 1);
            entered |= enters(&mdp, p, unknown);
        }
        mdp_end_state(&mdp);
    }
    mdp_end_pair(&mdp, 0, 1);
    mdp_end_state(&mdp);
    if (!entered)
        return mdp;
    uint32_t pair = model->pair_count;
    double reward = mdp.reward[pair] = value_of_unknown(&mdp, span);
    if (reward == 0 || span.steps) {
        // As a loop it loses every tie with a real ending.
        mdp.pair_count--;
        mdp_add_move(&mdp, unknown, 1);
        mdp_end_pair(&mdp, reward, 0);
    }
    return mdp;
}
