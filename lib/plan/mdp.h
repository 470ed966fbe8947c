// A decision problem as the solvers see it: packed arrays, with no labels and no endings.
#pragma once

#include "plan/backup.h"
#include "world/model.h"

// A state without pairs is worth 0.
typedef struct {
    uint32_t state_count, pair_count;
    uint32_t *first_pair; // state_count + 1
    uint32_t *first_move; // pair_count + 1
    double *reward;       // expected, per pair
    double *stop;         // per pair, the chance of ending: with its moves, it sums to 1
    uint32_t *next;
    double *probability; // above 0
} Mdp;

// Room for that many, with nothing in it yet.
Mdp mdp_new(uint32_t states, uint32_t pairs, uint32_t moves);

// States and pairs keep their numbers.
Mdp mdp_of_model(const Model *model);
void mdp_free(Mdp *mdp);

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
