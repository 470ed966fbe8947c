// Reward-free exploration. Acting in a state costs a toll that rises with how familiar it is, and
// the agent takes the way that makes steps plus toll least:
//     V(s) = max(-toll(s), max over a of -1 + Σ P(s'|s,a) V(s'))
// It solves that on nearby states alone, and only as often as its steps pay for.
#include "agent/learning/familiarity.h"
#include "agent/learning/learner.h"

enum {
    CENTRE = UNKNOWN + 1,
    SMALLEST_REGION = 16,
    FIRST_CREDIT = 1 << 16, // moves that it may plan on: at first, and for each step
    CREDIT_PER_STEP = 64,
    DROUGHT = 2, // steps per pair seen
    PASSES_PER_TRY = 3,
};
static const double MARGIN = 0.2; // so that states about as familiar are dealt with in one pass

typedef struct {
    Learner learner;
    Familiarity familiarity;
    double level; // a state no more familiar than this is worth acting in

    Region region;
    double *value, *toll; // per place
    size_t capacity;
    double patience; // steps for which the plan is still to be followed
    int64_t credit;

    size_t states_seen;
    uint64_t drought; // steps since the last new state
} Frontier;

static void *configure(Spec spec, const Setting *setting) {
    // Only the final policy needs a discount, so an undiscounted `return` is no reason to refuse.
    Setting usable = *setting;
    usable.gamma = setting->gamma < 1 ? setting->gamma : NAN;
    Criterion criterion = criterion_of(spec, &usable);
    return COPY(&criterion, 1);
}

static void *create(const void *configured, const Setting *setting) {
    Frontier frontier = {.learner = learner_new(setting, *(const Criterion *)configured, INFINITY)};
    return COPY(&frontier, 1);
}

static void destroy(void *agent) {
    Frontier *frontier = agent;
    learner_free(&frontier->learner);
    familiarity_free(&frontier->familiarity);
    region_free(&frontier->region);
    free(frontier->value);
    free(frontier->toll);
    free(frontier);
}

static void reset(void *agent, Random *random) {
    (void)random;
    Frontier *frontier = agent;
    learner_reset(&frontier->learner);
    familiarity_clear(&frontier->familiarity);
    frontier->level = frontier->patience = 0;
    frontier->credit = FIRST_CREDIT;
    frontier->states_seen = 0;
}

static Stranger least_familiar(Frontier *frontier, uint32_t state) {
    return familiarity_least(&frontier->familiarity, &frontier->learner.experience, state);
}

// Grows the region to a state worth acting in, and half as far again. Returns whether it met one.
static bool survey(Frontier *frontier, uint32_t here) {
    Region *region = &frontier->region;
    region_begin(region, &frontier->learner.experience, 0, true);
    region_add(region, here);
    uint32_t limit = NONE;
    while (!region_closed(region) && region->inner < limit) {
        if (limit == NONE &&
            least_familiar(frontier, region->state[region->inner]).familiarity <= frontier->level)
            limit = MAX(SMALLEST_REGION, region->inner + region->inner / 2);
        region_grow(region);
    }
    return limit != NONE;
}

// toll = 2 N (√(f + 1) - 1), for N states seen: one more try is worth about a walk across them.
static void set_tolls(Frontier *frontier) {
    const Region *region = &frontier->region;
    if (frontier->capacity < region->place_capacity) {
        frontier->capacity = region->place_capacity;
        RESIZE(frontier->value, frontier->capacity);
        RESIZE(frontier->toll, frontier->capacity);
    }
    for (uint32_t place = CENTRE; place < region->count; place++) {
        double familiarity = least_familiar(frontier, region->state[place]).familiarity;
        frontier->toll[place] = 2 * (double)frontier->states_seen * (sqrt(familiarity + 1) - 1);
        frontier->value[place] = -frontier->toll[place];
    }
}

// A first value, as if a move of chance p took 1/p steps and never went astray. Backups alone would
// need a sweep for every few steps of a slippery way. The rim is taken to lead straight back.
static inline void estimate(Frontier *frontier, uint32_t place) {
    const Region *region = &frontier->region;
    double *value = frontier->value, best = value[place];
    uint32_t first = region->first_move[region->first_pair[place]];
    uint32_t end = region->first_move[region->first_pair[place + 1]];
    for (uint32_t move = first; move < end; move++)
        best = MAX(value[region->next[move]] - 1 / region->probability[move], best);
    value[place] = best;
    for (uint32_t move = first; move < end; move++)
        if (region->next[move] >= region->inner)
            value[region->next[move]] = MAX(best - 2, value[region->next[move]]);
}

// Backs up one place. Returns the pair to travel on by, or NONE if acting here is better.
static inline uint32_t improve(Frontier *frontier, uint32_t place) {
    Bellman bellman = region_bellman(&frontier->region, 1);
    Best best = backup_state(&bellman, place, frontier->value);
    if (best.pair == NONE)
        return NONE;
    frontier->value[place] = MAX(best.value, -frontier->toll[place]);
    return best.value > -frontier->toll[place] ? best.pair : NONE;
}

// Places are in order of distance, so a sweep inwards finds the way, and one outwards the ways back
// to it.
static void plan(Frontier *frontier, uint32_t here) {
    const Region *region = &frontier->region;
    bool found = survey(frontier, here);
    set_tolls(frontier);
    for (uint32_t place = region->inner; place-- > CENTRE;)
        estimate(frontier, place);
    for (uint32_t place = CENTRE; place < region->inner; place++)
        estimate(frontier, place);
    for (uint32_t place = region->inner; place-- > CENTRE;)
        improve(frontier, place);
    for (uint32_t place = CENTRE; place < region->inner; place++)
        improve(frontier, place);

    uint32_t goal = CENTRE;
    for (uint32_t place = CENTRE; place < region->count; place++)
        goal = frontier->toll[place] < frontier->toll[goal] ? place : goal;
    if (!found)
        frontier->level = least_familiar(frontier, region->state[goal]).familiarity + MARGIN;
    frontier->patience = 4 - 2 * (frontier->value[CENTRE] + frontier->toll[goal]);
    frontier->credit -= region->move_count;
}

// An action that has never left its state does not lose the way, so it is tried now and then.
static uint32_t try_in_passing(const Experience *experience, uint32_t here, uint32_t onward,
                               uint32_t stranger) {
    if (stranger == NONE)
        return onward;
    const SeenPair *pairs = &experience->pairs[experience->states[here].first_pair];
    bool stays = pairs[stranger].move_count == 1 &&
                 experience->moves[pairs[stranger].first_move].next == here;
    return stays && PASSES_PER_TRY * pairs[stranger].tries < pairs[onward].tries ? stranger
                                                                                 : onward;
}

// The action that the plan travels on by, or NONE.
static uint32_t travel(Frontier *frontier, uint32_t here) {
    const Region *region = &frontier->region;
    if (frontier->patience <= 0 || region_find(region, here) == UNKNOWN) {
        if (frontier->credit <= 0)
            return NONE;
        plan(frontier, here);
    }
    frontier->patience--;
    uint32_t pair = improve(frontier, region_find(region, here));
    return pair == NONE ? NONE : region->action[pair];
}

// Where new states hide behind rare outcomes of much-tried actions, travel is wasted. So a long
// drought is shared with balanced wandering, which takes the first half of each doubling of it.
static bool hedging(Frontier *frontier) {
    const Experience *experience = &frontier->learner.experience;
    frontier->drought = experience->state_count > frontier->states_seen ? 0 : frontier->drought + 1;
    frontier->states_seen = experience->state_count;
    uint64_t length = frontier->drought / (DROUGHT * experience->pair_count);
    return length >= 2 && (length >> (62 - __builtin_clzll(length)) & 1) == 0;
}

static void choose(void *agent, State state, uint64_t episode_steps, Random *random,
                   Choice *choice) {
    Frontier *frontier = agent;
    Experience *experience = &frontier->learner.experience;
    uint32_t here = experience_enter(experience, state, episode_steps), action = NONE;
    frontier->credit += CREDIT_PER_STEP;
    if (!hedging(frontier)) {
        Stranger stranger = least_familiar(frontier, here);
        if (stranger.familiarity > frontier->level)
            action = travel(frontier, here);
        if (action == NONE) {
            action = stranger.action;
            frontier->patience = 0;
        } else {
            action = try_in_passing(experience, here, action, stranger.action);
        }
    }
    choice->index = action == NONE ? experience_least_tried(experience, here, random) : action;
    familiarity_expire(&frontier->familiarity, here);
}

const Strategy frontier_strategy = {
    .variant = {"frontier", "gamma=,horizon=", "the quickest known way to what it has tried least"},
    .configure = configure,
    .create = create,
    .destroy = destroy,
    .reset = reset,
    .choose = choose,
    .learn = learner_learn,
    .best_pair = learner_best_pair,
};
