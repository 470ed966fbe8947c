#include "agent/learning/region.h"

enum { FORGIVEN_CUTS = 4 };

// Room for all of the experience, whose pages are touched only as far as the region grows.
static void make_room(Region *region, const Experience *experience) {
    size_t places = experience->state_capacity + 2, pairs = experience->pair_capacity + 1;
    size_t moves = 2 * experience->move_capacity; // a truncated share is a move of its own
    if (places > region->place_capacity) {
        free(region->place);
        region->place = NEW(uint32_t, places);
        RESIZE(region->state, places);
        RESIZE(region->first_pair, places);
        region->place_capacity = places;
    }
    if (pairs > region->pair_capacity) {
        RESIZE(region->first_move, pairs);
        RESIZE(region->action, pairs);
        RESIZE(region->reward, pairs);
        region->pair_capacity = pairs;
    }
    if (moves > region->move_capacity) {
        RESIZE(region->next, moves);
        RESIZE(region->probability, moves);
        region->move_capacity = moves;
    }
}

void region_begin(Region *region, const Experience *experience, double known, bool exploring) {
    for (uint32_t place = UNKNOWN + 1; place < region->count; place++)
        region->place[region->state[place]] = UNKNOWN;
    make_room(region, experience);
    region->experience = experience;
    region->known = known;
    region->exploring = exploring;
    region->count = region->inner = 1;
    region->pair_count = region->move_count = 0;
    region->first_pair[0] = region->first_pair[1] = region->first_move[0] = 0;
    region->exits = region->ends = false;
}

void region_free(Region *region) {
    free(region->state);
    free(region->first_pair);
    free(region->first_move);
    free(region->next);
    free(region->action);
    free(region->reward);
    free(region->probability);
    free(region->place);
}

inline uint32_t region_add(Region *region, uint32_t state) {
    if (region->place[state] == UNKNOWN &&
        region->experience->states[state].least >= region->known) {
        region->state[region->count] = state;
        region->place[state] = region->count++;
    }
    return region->place[state];
}

static inline void add_move(Region *region, uint32_t state, double probability) {
    if (state == RESTART && !region->exploring) {
        region->ends = true;
        return;
    }
    uint32_t place = region_add(region, state);
    region->exits |= place == UNKNOWN;
    region->next[region->move_count] = place;
    region->probability[region->move_count++] = probability;
}

// A truncated step's future counts towards value, but it did not let the agent act where it led.
// That may have been bad timing, so it counts against exploring only once it keeps happening.
static inline double lost_count(const Region *region, const SeenMove *move) {
    if (!region->exploring || move->truncated == 0)
        return 0;
    bool dead_end = region->experience->states[move->next].pair_count == 0;
    return dead_end || move->truncated > FORGIVEN_CUTS ? move->truncated : 0;
}

static inline void add_moves(Region *region, const SeenPair *pair) {
    const SeenMove *moves = &region->experience->moves[pair->first_move];
    double share = 1 / pair->tries;
    for (uint32_t i = 0; i < pair->move_count; i++) {
        double lost = lost_count(region, &moves[i]);
        if (lost < moves[i].count)
            add_move(region, moves[i].next, (moves[i].count - lost) * share);
        if (lost > 0)
            add_move(region, RESTART, lost * share);
    }
}

void region_grow(Region *region) {
    uint32_t state = region->state[region->inner];
    const SeenState *seen = &region->experience->states[state];
    double step = state == RESTART ? 0 : -1;
    for (uint32_t action = 0; action < seen->pair_count; action++) {
        const SeenPair *pair = &region->experience->pairs[seen->first_pair + action];
        if (pair->tries == 0)
            continue;
        add_moves(region, pair);
        region->action[region->pair_count] = action;
        region->reward[region->pair_count] =
            region->exploring ? step : pair->reward_sum / pair->tries;
        region->first_move[++region->pair_count] = region->move_count;
    }
    region->first_pair[++region->inner] = region->pair_count;
}
