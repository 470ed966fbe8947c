// What a policy can and cannot bring about, decided from the moves alone.
#pragma once

#include "chain/graph.h"
#include "plan/mdp.h"

// An Mdp with its moves turned round. It borrows the Mdp.
typedef struct {
    const Mdp *mdp;
    uint32_t *first, *entering; // for each state, the pairs that can move to it
    uint32_t *owner;            // each pair's state
} Reach;

// Only the pairs that `among` marks are turned round, and may be used later. Null marks all.
Reach reach_new(const Mdp *mdp, const bool *among);
void reach_free(Reach *reach);

typedef struct {
    const bool *usable; // pairs; null for all
    bool endings;       // whether the end of the episode is a goal too
    bool *reached;      // the goals, and afterwards every state that can get to one
    uint32_t *choice;   // set for the states added: the pair most likely to lead nearer
    uint32_t *order;    // if not null, gets the states reached, nearest first
} Approach;

// Searches backwards from the goals. Returns the greatest distance found.
uint32_t reach_approach(const Reach *reach, Approach approach);

// Clears from `usable` each pair that risks never coming to a goal or to the end of the episode.
void reach_keep_sure(const Reach *reach, const bool *goal, bool *usable);

// Clears from `inside` each pair that no policy of such pairs can take again and again for ever.
// What is left falls into end components, the strongly connected ones returned.
Components reach_keep_loops(const Reach *reach, bool *inside);

// Of the states, joined by the pairs that `usable` marks. Null marks all.
Components mdp_components(const Mdp *mdp, const bool *usable);
