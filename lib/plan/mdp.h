// A decision problem as the solvers see it: packed arrays, with no labels and no endings.
#pragma once

#include "plan/backup.h"
#include "world/model.h"

// A state without pairs is worth 0. A pair whose reward is -inf is not on offer.
typedef struct {
    uint32_t state_count, pair_count;
    uint32_t *first_pair; // state_count + 1
    uint32_t *first_move; // pair_count + 1
    double *reward;       // expected, per pair
    double *stop;         // per pair, the chance of ending: with its moves, it sums to 1
    uint32_t *next;
    double *probability; // above 0

    // The last states may be relays, which let many pairs share one list of moves. Passing through
    // one takes no time. It has one pair, which pays nothing and leads to no other relay.
    uint32_t relay_count;

    bool borrows_moves; // and owns only `reward` and `stop`
} Mdp;

// Room for that many, with nothing in it yet. Add moves, then end their pair, then its state.
Mdp mdp_new(size_t states, size_t pairs, size_t moves);
void mdp_free(Mdp *mdp);

static inline void mdp_clear(Mdp *mdp) {
    mdp->state_count = mdp->pair_count = mdp->first_move[1] = 0;
}

static inline void mdp_add_move(Mdp *mdp, uint32_t next, double probability) {
    uint32_t move = mdp->first_move[mdp->pair_count + 1]++;
    mdp->next[move] = next;
    mdp->probability[move] = probability;
}

static inline void mdp_end_pair(Mdp *mdp, double reward, double stop) {
    uint32_t pair = mdp->pair_count++;
    mdp->reward[pair] = reward;
    mdp->stop[pair] = stop;
    mdp->first_move[pair + 2] = mdp->first_move[pair + 1];
}

static inline void mdp_end_state(Mdp *mdp) {
    mdp->first_pair[++mdp->state_count] = mdp->pair_count;
}

// Adds to `mdp` the moves of a state of `source` whose pairs are taken with the chances in
// `weight`, which begins at that state's first pair. `slot` is scratch: a number for each state,
// zeroed once.
typedef struct {
    double reward, stop;
} Mixture;
Mixture mdp_add_mixture(Mdp *mdp, const Mdp *source, uint32_t state, const double *weight,
                        uint32_t *slot);

// States and pairs keep their numbers. The model must outlive it.
Mdp mdp_of_model(const Model *model);

// The pairs that `keep` marks. A state that `quit` marks gains a last pair, which ends at once and
// pays nothing; `quit` may be null. `*origin` gets each pair's old number, or NONE; free it.
Mdp mdp_subset(const Mdp *mdp, const bool *keep, const bool *quit, uint32_t **origin);

static inline uint32_t mdp_move_count(const Mdp *mdp) {
    return mdp->first_move[mdp->pair_count];
}

static inline uint32_t mdp_first_relay(const Mdp *mdp) {
    return mdp->state_count - mdp->relay_count;
}

static inline double mdp_discount(const Mdp *mdp, uint32_t state, double gamma) {
    return state < mdp_first_relay(mdp) ? gamma : 1;
}

// Q - V for each pair, less `margin` times the expected size of the change in V. The caller frees
// it.
double *mdp_advantages(const Mdp *mdp, double gamma, const double *value, double margin);

// Whether the pair does nothing but return to `state`.
bool mdp_stays_put(const Mdp *mdp, uint32_t state, uint32_t pair);

static inline Bellman mdp_bellman(const Mdp *mdp, double gamma) {
    return (Bellman){.first_pair = mdp->first_pair,
                     .end_pair = mdp->first_pair + 1,
                     .first_move = mdp->first_move,
                     .end_move = mdp->first_move + 1,
                     .reward = mdp->reward,
                     .next = mdp->next,
                     .probability = mdp->probability,
                     .gamma = gamma};
}
