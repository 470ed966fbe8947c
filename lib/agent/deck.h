// LDAS on labelled actions. Each state deals its pairs from a shuffled deck, and gathers them up
// when the deck runs out, so the one dealt is always a least-tried one, with ties at random.
#pragma once

#include "agent/alias.h"

// What a trial knows of each state and pair. A cell belongs to the trial whose stamp it bears, so
// nothing is cleared between trials.
typedef struct {
    uint32_t stamp;
    uint32_t left; // cards not yet dealt in this round, with DECK_GATHERED; 0 before any trial
} StateCell;

typedef struct {
    uint32_t stamp;
    uint32_t card; // the pair at this place in its state's deck; dealt ones gather at the back
} PairCell;

#define DECK_GATHERED (1U << 31)

// Puts a deck back in order, in no more time than the deals that disturbed it took.
static inline void deck_open(StateCell *state, PairCell *pairs, uint32_t first, uint32_t end) {
    uint32_t dealt_from = first + (state->left & DECK_GATHERED ? 0 : state->left);
    for (uint32_t place = dealt_from; place < end; place++) {
        uint32_t card = pairs[place].card;
        if (dealt_from > first && card < dealt_from)
            pairs[card].card = card;
        pairs[place].card = place;
    }
    state->left = end - first;
}

// One step of Fisher and Yates's shuffle.
static inline uint32_t deck_deal(StateCell *state, PairCell *pairs, uint32_t first, uint32_t end,
                                 uint64_t *bits) {
    uint32_t left = state->left & ~DECK_GATHERED;
    PairCell *drawn = &pairs[first + take_below(bits, left)], *back = &pairs[first + left - 1];
    uint32_t pair = drawn->card, fewer = state->left - 1, whole = (end - first) | DECK_GATHERED;
    drawn->card = back->card;
    back->card = pair;
    state->left = either(left == 1, whole, fewer);
    return pair;
}
