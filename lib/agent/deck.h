// LDAS on labelled actions. Each state deals its actions from a shuffled deck, and gathers them up
// when the deck runs out, so the one dealt is always a least-tried one, with ties at random.
#pragma once

#include "agent/alias.h"

// What a trial knows of each state and pair. A cell belongs to the trial whose stamp it bears, so
// nothing is cleared between trials.
typedef struct {
    uint32_t stamp;
    uint32_t deck; // a row of the deals; or the cards left, with DECK_GATHERED; 0 before any trial
} StateCell;

typedef struct {
    uint32_t stamp;
    uint32_t card; // the pair at this place in its state's deck; dealt ones gather at the back
} PairCell;

// Small decks have so few conditions that every deal can be looked up. A row of the table has a
// column for each value of a number that divides evenly among any count of cards left.
enum { SMALL_DECK = 6, DEAL_COLUMNS = 60 };

typedef struct {
    uint16_t next_row;
    uint8_t action;
    uint8_t tried; // different cards dealt before this one
} Deal;

// For decks of up to `largest` cards. The caller frees the table.
Deal *deals_new(uint32_t largest);

static inline void small_deck_open(StateCell *state, uint32_t cards) {
    state->deck = DEAL_COLUMNS << cards;
}

static inline const Deal *small_deck_deal(StateCell *state, const Deal *deals, uint64_t *bits) {
    const Deal *deal = &deals[state->deck + take_below(bits, DEAL_COLUMNS)];
    state->deck = deal->next_row;
    return deal;
}

static inline uint32_t small_deck_tried(const StateCell *state, const Deal *deals) {
    return deals[state->deck].tried;
}

#define DECK_GATHERED (1U << 31)

// Puts a deck back in order, in no more time than the deals that disturbed it took.
void deck_open(StateCell *state, PairCell *pairs, uint32_t first, uint32_t end);

// One step of Fisher and Yates's shuffle. Returns the pair.
static inline uint32_t deck_deal(StateCell *state, PairCell *pairs, uint32_t first, uint32_t end,
                                 uint64_t *bits) {
    uint32_t left = state->deck & ~DECK_GATHERED;
    PairCell *drawn = &pairs[first + take_below(bits, left)], *back = &pairs[first + left - 1];
    uint32_t pair = drawn->card;
    drawn->card = back->card;
    back->card = pair;
    uint32_t gathered = ((end - first) | DECK_GATHERED) & -(uint32_t)(left == 1); // not a branch
    state->deck = (state->deck - 1) | gathered;
    return pair;
}
