#include "plan/mdp.h"

#include "base/error.h"

Mdp mdp_new(size_t states, size_t pairs, size_t moves) {
    if (MAX(states, MAX(pairs, moves)) >= NONE / 2)
        fail("too large to solve: the limit is %u transitions", NONE / 2);
    return (Mdp){.first_pair = NEW(uint32_t, states + 1),
                 .first_move = NEW(uint32_t, pairs + 2),
                 .reward = NEW(double, pairs),
                 .stop = NEW(double, pairs),
                 .next = NEW(uint32_t, moves),
                 .probability = NEW(double, moves)};
}

void mdp_free(Mdp *mdp) {
    free(mdp->reward);
    free(mdp->stop);
    if (mdp->borrows_moves)
        return;
    free(mdp->first_pair);
    free(mdp->first_move);
    free(mdp->next);
    free(mdp->probability);
}

Mixture mdp_add_mixture(Mdp *mdp, const Mdp *source, uint32_t state, const double *weight,
                        uint32_t *slot) {
    Mixture mixture = {0};
    uint32_t first = mdp_move_count(mdp);
    for (uint32_t p = source->first_pair[state]; p < source->first_pair[state + 1]; p++) {
        double share = *weight++;
        if (share == 0)
            continue;
        mixture.reward += share * source->reward[p];
        mixture.stop += share * source->stop[p];
        for (uint32_t m = source->first_move[p]; m < source->first_move[p + 1]; m++) {
            uint32_t next = source->next[m];
            double chance = share * source->probability[m];
            if (slot[next] > first) {
                mdp->probability[slot[next] - 1] += chance;
            } else if (chance > 0) {
                mdp_add_move(mdp, next, chance);
                slot[next] = mdp->first_move[mdp->pair_count + 1];
            }
        }
    }
    return mixture;
}

static double expected_reward(const Model *model, uint32_t pair) {
    double reward = 0;
    for (uint32_t o = model->first_outcome[pair]; o < model->first_outcome[pair + 1]; o++)
        reward += model->probability[o] * model->reward[o];
    return reward;
}

// Where no episode ends, the outcomes are the moves as they stand.
static Mdp view_of_model(const Model *model) {
    Mdp mdp = {model->state_count,
               model->pair_count,
               model->first_pair,
               model->first_outcome,
               NEW(double, model->pair_count),
               NEW(double, model->pair_count),
               model->next,
               model->probability,
               .borrows_moves = true};
    for (uint32_t p = 0; p < model->pair_count; p++)
        mdp.reward[p] = expected_reward(model, p);
    return mdp;
}

Mdp mdp_of_model(const Model *model) {
    if (!memchr(model->done, true, model->outcome_count))
        return view_of_model(model);
    Mdp mdp = mdp_new(model->state_count, model->pair_count, model->outcome_count);
    for (uint32_t s = 0; s < model->state_count; s++) {
        for (uint32_t p = model->first_pair[s]; p < model->first_pair[s + 1]; p++) {
            double stop = 0;
            for (uint32_t o = model->first_outcome[p]; o < model->first_outcome[p + 1]; o++)
                if (model->done[o])
                    stop += model->probability[o];
                else
                    mdp_add_move(&mdp, model->next[o], model->probability[o]);
            mdp_end_pair(&mdp, expected_reward(model, p), stop);
        }
        mdp_end_state(&mdp);
    }
    return mdp;
}

Mdp mdp_subset(const Mdp *mdp, const bool *keep, const bool *quit, uint32_t **origin) {
    size_t most_pairs = (size_t)mdp->pair_count + mdp->state_count;
    Mdp subset = mdp_new(mdp->state_count, most_pairs, mdp_move_count(mdp));
    *origin = NEW(uint32_t, most_pairs);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++) {
            if (!keep[p])
                continue;
            for (uint32_t m = mdp->first_move[p]; m < mdp->first_move[p + 1]; m++)
                mdp_add_move(&subset, mdp->next[m], mdp->probability[m]);
            (*origin)[subset.pair_count] = p;
            mdp_end_pair(&subset, mdp->reward[p], mdp->stop[p]);
        }
        if (quit && quit[s]) {
            (*origin)[subset.pair_count] = NONE;
            mdp_end_pair(&subset, 0, 1);
        }
        mdp_end_state(&subset);
    }
    subset.relay_count = mdp->relay_count;
    return subset;
}

// As r + γ Σ P(s')(V(s') - V(s)) - (1 - γ + γ stop) V(s), which has no large terms to cancel.
double *mdp_advantages(const Mdp *mdp, double gamma, const double *value, double margin) {
    double *advantage = NEW(double, mdp->pair_count);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        long double discount = mdp_discount(mdp, s, gamma);
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++) {
            long double sum = -((1 - discount) + discount * mdp->stop[p]) * value[s], size = 0;
            for (uint32_t m = mdp->first_move[p]; m < mdp->first_move[p + 1]; m++) {
                long double rise = (long double)value[mdp->next[m]] - value[s];
                sum += discount * mdp->probability[m] * rise;
                size += mdp->probability[m] * fabsl(rise);
            }
            advantage[p] = (double)(mdp->reward[p] + sum - margin * size);
        }
    }
    return advantage;
}

bool mdp_stays_put(const Mdp *mdp, uint32_t state, uint32_t pair) {
    for (uint32_t m = mdp->first_move[pair]; m < mdp->first_move[pair + 1]; m++)
        if (mdp->next[m] != state)
            return false;
    return mdp->stop[pair] == 0;
}
