// When a trial stops, and what the world's graph says about whether it still can.
#pragma once

#include "agent/starts.h"
#include "world/policy.h"

// A count of 0 is no limit.
typedef struct {
    uint64_t steps, episodes, episode_steps;
    const char *target; // a list of states, or null
    bool cover, cover_pairs;
} Limits;

static inline bool limits_have_goal(const Limits *limits) {
    return limits->target || limits->cover || limits->cover_pairs;
}

// The states or pairs that a cover has to see, in rising order of rank.
typedef struct {
    uint32_t count;
    struct {
        uint32_t id, rank;
    } * items;       // null in a simulator
    bool impossible; // no one walk can see them all
} Checklist;

// What can be reached from some starts.
typedef struct {
    Checklist states, pairs;
    bool target, ending;
    bool forks; // into closed components, yet a cover may see one of them as an episode ends
} Scope;

typedef struct {
    Limits limits;
    World world;
    const Policy *policy; // whose actions are the only ones taken; or null
    const Starts *starts;
    bool *target; // by state or region; or null

    // By state; null in a simulator, and where no limit needs them. A walk's rank never falls: it
    // is 0 while the episode can end, and then rises with each strong component that is entered.
    uint32_t *distance; // to the target, within an episode; or NONE
    uint32_t *rank;
    uint32_t *component; // strong, within an episode
    bool *closed;        // by component: no step leaves it

    Scope scope; // from all the starts, unless each trial has its own

    // Where nothing proves that a trial stops, it gives up after this many steps without progress.
    uint64_t patience;
} Goals;

// Refuses a limit that can never be met. `settles` is the strategy's.
Goals goals_of(Limits limits, World world, const Starts *starts, const Policy *policy,
               bool settles);
void goals_free(Goals *goals);

// From `count` of the starts, beginning with `first`. `scratch` holds a 0 for each state, and is
// left so.
Scope scope_from(const Goals *goals, size_t first, size_t count, uint32_t *scratch);
void scope_free(Scope *scope);

// Whether two of the starts are sure to have the same scope.
bool scope_shared(const Goals *goals, size_t start, size_t other);

// Whether a step of a finite world can meet a goal other than a cover, or make any impossible.
static inline bool goals_watch(const Goals *goals, uint32_t from, uint32_t to) {
    return (goals->target && (goals->target[to] || goals->distance[to] == NONE)) ||
           (goals->rank && goals->rank[from] != goals->rank[to]);
}
