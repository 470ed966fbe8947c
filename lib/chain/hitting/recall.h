// What a walker remembers. Each distinct memory gets a number, and 0 is the blank one.
#pragma once

#include "world/model.h"

typedef struct {
    uint32_t layer; // of the policy
    uint32_t seen;  // how many states
    uint8_t bits[]; // states seen, and pairs tried in their state's current round
} Memory;

typedef struct {
    const Model *model;
    Labels memories;
    size_t size;       // of a Memory
    size_t bytes_used; // in all look-ups so far
    Memory *draft;

    uint32_t to_see;    // how many states make a cover
    uint32_t *seen_bit; // for each of those

    // Identical actions are twins, and are tried in order, so that only their number matters.
    uint32_t *round_bit;  // each state's first; NONE if all its actions are twins
    uint32_t *elder_twin; // of each pair, or NONE
    uint32_t *twins_left; // each pair and its younger twins
} Recall;

// `to_see` marks the states to cover, or is null. Tried actions are kept only for `ldas`.
Recall recall_new(const Model *model, const bool *to_see, bool ldas);
void recall_free(Recall *recall);

// Each returns the memory that results.
uint32_t recall_set_layer(Recall *recall, uint32_t memory, uint32_t layer);
uint32_t recall_see(Recall *recall, uint32_t memory, uint32_t state); // NONE once all are seen
uint32_t recall_try(Recall *recall, uint32_t memory, uint32_t state, uint32_t pair);

uint32_t recall_layer(const Recall *recall, uint32_t memory);

// Fills in the chance that LDAS takes each of a state's actions.
void recall_choices(const Recall *recall, uint32_t memory, uint32_t state, double *weights);
