// A part of a learned model, packed for Bellman backups. It grows breadth first, so that a plan for
// a short way costs little however large the model is. Its own states are called places.
#pragma once

#include "agent/learning/experience.h"
#include "plan/backup.h"

// The absorbing place that stands for every state that is not known.
enum { UNKNOWN = 0 };

// Empty when zeroed. Only pairs that have been tried are in it.
typedef struct {
    const Experience *experience;
    double known;   // a state is known once each of its actions has been tried this often
    bool exploring; // every step earns -1, and an episode's end leads to RESTART

    // Places below `inner` have their pairs. The rest are the rim: entered, but not looked into.
    uint32_t count, inner;
    uint32_t *state;  // per place, its number in the experience
    bool exits, ends; // whether some pair leads to UNKNOWN; to the end of all value

    uint32_t *first_pair, *first_move, *next;
    uint32_t *action; // per pair, which of its state's actions it is
    double *reward, *probability;
    uint32_t pair_count, move_count;

    uint32_t *place; // per state of the experience; UNKNOWN if it has none
    size_t place_capacity, pair_capacity, move_capacity;
} Region;

// Leaves it with UNKNOWN alone.
void region_begin(Region *region, const Experience *experience, double known, bool exploring);
void region_free(Region *region);

// Puts a known state on the rim if it has no place yet. Returns its place.
uint32_t region_add(Region *region, uint32_t state);

// Moves the rim's first place inside, and puts its successors on the rim.
void region_grow(Region *region);

// Whether nothing outside can be reached.
static inline bool region_closed(const Region *region) {
    return region->inner == region->count;
}

// The state's place if that is inside, or else UNKNOWN.
static inline uint32_t region_find(const Region *region, uint32_t state) {
    uint32_t place = state < region->place_capacity ? region->place[state] : UNKNOWN;
    return place < region->inner ? place : UNKNOWN;
}

// Valid until it grows.
static inline Bellman region_bellman(const Region *region, double gamma) {
    return (Bellman){.first_pair = region->first_pair,
                     .end_pair = region->first_pair + 1,
                     .first_move = region->first_move,
                     .end_move = region->first_move + 1,
                     .reward = region->reward,
                     .next = region->next,
                     .probability = region->probability,
                     .gamma = gamma};
}
