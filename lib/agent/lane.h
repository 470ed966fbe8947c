// Inside a runner, loop.c and sprint.c take steps, and lane.c handles all that is rarer than a
// step.
#pragma once

#include "agent/census.h"

// A step of a finite world that has been decided, but not yet looked up.
typedef struct {
    const Span *span;
    uint64_t bits;
} Draw;

// One trial in progress. What every step touches comes first.
typedef struct {
    Random random;      // in a finite world; a simulator's are the runner's
    const Edge *edge;   // likewise: the next step, drawn ahead
    uint64_t countdown; // steps until `due`
    double total;
    StateCell *state_cells;
    PairCell *pair_cells;
    uint32_t state; // or region; NONE outside them all
    uint32_t stamp;
    uint32_t states, pairs;               // seen
    uint32_t states_wanted, pairs_wanted; // for a cover; NONE without one
    uint32_t slot; // its place among the simulator's lanes, and the runner's agents

    Choice choice; // an agent's, made a step ahead so that a halt can mark the row before it
    Draw draw;     // stands for `edge` between rounds, if the runner is staged
    double discount;
    uint64_t trial, due, episode_began, episodes;
    uint64_t beat; // the steps that the meter knows of
    uint64_t patience_due, progress;
    size_t start; // its own, if each trial has one
    Verdict verdict;
    bool sprinted; // then every deck is open, and `states` and `pairs` wait for a recount

    Scope scope; // a copy of the goals', unless it is of the trial's own start
    bool owns_scope;
    uint32_t states_checked, pairs_checked; // how far down each checklist all has been seen
    uint32_t *entered;                      // by state, stamped: for a cover of a simulator's pairs

    Visit *visits;
    size_t visit_capacity;
    uint32_t *visit_of; // by state
} Lane;

enum { WAVE_STEPS = 1 << 19 };

// The steps of trials that ran side by side, on their way into a log.
typedef struct {
    Harvest held;
    uint32_t *order;
    size_t delivered;
    size_t trials; // in the next wave, at most
} Wave;

struct Runner {
    const Course *course;
    Meter *meter;
    Harvest *harvest;
    uint64_t next_trial, end_trial;
    uint64_t steps_unmetered, trials_unmetered, beat_steps;
    Shortfall shortfall;

    Chooser chooser;
    TrialKind kind;
    double gamma;
    bool detailed; // a step has more to do than move, add its reward and mark what it saw
    bool staged;   // the world is too large for the cache
    size_t step_room, vector_width; // of a harvest, and of each step in it
    Census *census;
    Wave wave;
    uint32_t *scope_scratch;

    bool may_sprint, all_laid;
    int64_t sprint_credit; // steps that sprints have taken, less what they cost

    Lanes *simulation; // or null
    uint32_t live_slots;
    size_t width, running; // lanes from `running` on are idle
    void *agents[MOST_LANES];
    Random randoms[MOST_LANES];
    Lane lanes[MOST_LANES];
};

static inline uint64_t lane_steps(const Lane *lane) {
    return lane->due - lane->countdown;
}

static inline Random *lane_random(Runner *runner, Lane *lane) {
    return runner->simulation ? &runner->randoms[lane->slot] : &lane->random;
}

// `vectors` is the simulation's `state` or `previous`, if there is one.
static inline State lane_state(const Runner *runner, const Lane *lane, uint32_t label,
                               const double *vectors) {
    const Space *space = vectors ? &runner->simulation->simulator->states : NULL;
    if (!space || space->kind == SPACE_LABELS)
        return (State){label, NULL};
    return (State){NONE, vectors + lane->slot * space->width};
}

// Marks the lane's state as seen, and returns whether it is new.
static inline bool lane_see(const Course *course, Lane *lane, Chooser chooser) {
    StateCell *cell = &lane->state_cells[lane->state];
    if (cell->stamp == lane->stamp)
        return false;
    cell->stamp = lane->stamp;
    lane->states++;
    if (chooser != BY_LANES && course->terrain.model)
        terrain_need(&course->terrain, lane->state);
    if (chooser == BY_SMALL_DECK && !lane->sprinted)
        small_deck_open(cell, model_action_count(&course->shape, lane->state));
    if (chooser == BY_DECK) {
        const uint32_t *first = course->shape.first_pair + lane->state;
        deck_open(cell, lane->pair_cells, first[0], first[1]);
    }
    return true;
}

// Counts an arrival in the lane's state, once it has been seen.
static inline void lane_visit(Lane *lane, bool first) {
    if (first) {
        RESERVE(lane->visits, lane->visit_capacity, lane->states);
        lane->visit_of[lane->state] = lane->states - 1;
        lane->visits[lane->states - 1] = (Visit){lane->state, lane_steps(lane), 0};
    }
    lane->visits[lane->visit_of[lane->state]].visits++;
}

// Whether --episode-steps cuts the episode at the step just taken.
static inline bool lane_out_of_steps(const Runner *runner, const Lane *lane) {
    return lane_steps(lane) - lane->episode_began == runner->course->goals.limits.episode_steps;
}

// After a step that may have met a limit. Restarts an episode that `ended` or ran out of steps.
// Returns whether the trial goes on.
bool lane_attend(Runner *runner, Lane *lane, bool ended);

// Records the lane's trial, which has stopped.
void lane_conclude(Runner *runner, Lane *lane);

// Begins the runner's next trial, and returns whether it has a step to take.
bool lane_begin(Runner *runner, Lane *lane);

void runner_meter(Runner *runner);

enum { SPRINT_LANES = 6 }; // as many as x86-64 has registers for

// Ask once a round. Where sprints are short they run into debt, which each round then lessens.
static inline bool sprint_pays(Runner *runner) {
    return runner->may_sprint && ++runner->sprint_credit > 0 && runner->running >= SPRINT_LANES;
}

// Moves the first lanes on, until one has a step that only the loop can take. Returns that one.
Lane *sprint(Runner *runner);
void sprint_recount(const Runner *runner, Lane *lane);

Wave wave_new(void);
void wave_free(Wave *wave);

// As runner_run, for a log made by several lanes.
bool wave_deliver(Runner *runner, Harvest *harvest);

// Steps the lanes until every trial assigned is over, or the harvest holds `room` steps. Each lane
// but the first may add one more.
void runner_loop(Runner *runner, Harvest *harvest, size_t room);
