#include "agent/learning/familiarity.h"

// A state with more outcomes than this goes by its plain counts, so that a step stays cheap.
enum { MOST_WEIGHED = 48 };

static bool is_weighed(const SeenState *seen, const SeenPair *pairs) {
    if (seen->least == 0 || isinf(seen->least) || seen->pair_count > MOST_WEIGHED)
        return false;
    size_t moves = 0;
    for (uint32_t action = 0; action < seen->pair_count; action++)
        moves += pairs[action].move_count;
    return moves <= MOST_WEIGHED;
}

// f(s,a) = n(s,a,s)/2 + Σ n(s,a,s')² / n(s,·,s') over the other states s'
static Stranger weigh(const Experience *experience, uint32_t state, double *arrivals) {
    const SeenState *seen = &experience->states[state];
    const SeenPair *pairs = &experience->pairs[seen->first_pair];
    if (!is_weighed(seen, pairs))
        return (Stranger){seen->least, NONE, true};

    uint32_t ways_on[MOST_WEIGHED], way_count = 0;
    for (uint32_t action = 0; action < seen->pair_count; action++) {
        const SeenMove *moves = &experience->moves[pairs[action].first_move];
        for (uint32_t i = 0; i < pairs[action].move_count; i++) {
            if (moves[i].next == state)
                continue;
            if (arrivals[moves[i].next] == 0)
                ways_on[way_count++] = moves[i].next;
            arrivals[moves[i].next] += moves[i].count;
        }
    }
    Stranger least = {INFINITY, NONE, true};
    for (uint32_t action = 0; action < seen->pair_count; action++) {
        const SeenMove *moves = &experience->moves[pairs[action].first_move];
        double sum = 0;
        for (uint32_t i = 0; i < pairs[action].move_count; i++)
            sum += moves[i].count *
                   (moves[i].next == state ? 0.5 : moves[i].count / arrivals[moves[i].next]);
        if (sum < least.familiarity)
            least = (Stranger){sum, action, true};
    }
    if (way_count <= 1)
        least.familiarity /= 2;
    while (way_count)
        arrivals[ways_on[--way_count]] = 0;
    return least;
}

void familiarity_update(Familiarity *cache, const Experience *experience, uint32_t state) {
    if (cache->capacity < experience->state_capacity) {
        cache->capacity = experience->state_capacity;
        RESIZE(cache->strangers, cache->capacity);
        RESIZE(cache->arrivals, cache->capacity);
    }
    for (; cache->count < experience->state_count; cache->count++) {
        cache->strangers[cache->count].current = false;
        cache->arrivals[cache->count] = 0;
    }
    cache->strangers[state] = weigh(experience, state, cache->arrivals);
}

void familiarity_free(Familiarity *cache) {
    free(cache->strangers);
    free(cache->arrivals);
}
