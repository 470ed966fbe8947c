// Strategies, and the agents that follow them. The trial loop calls, for each trial:
//     reset, then (choose, learn) for each step, and at last known or best_pair if the output asks.
#pragma once

#include "base/random.h"
#include "base/spec.h"
#include "world/simulator.h"

// All that an agent is told of its world. It outlives every agent.
typedef struct {
    // Null if states or actions are vectors. Only the name, the labels, state_count, pair_count,
    // first_pair and pair_action are set: outcomes, rewards and starts have to be learned.
    const Model *shape;
    const Simulator *simulator; // to read its spaces from; null for a finite world
    double gamma;               // as --gamma gave it, or NaN
} Setting;

typedef struct {
    uint32_t label;       // NONE if states are vectors
    const double *vector; // null if they are labels; valid during the call
} State;

typedef struct {
    // Which of the state's actions, from 0. With a shape, the pair is first_pair[state] + index.
    uint32_t index;
    double *vector; // to fill in instead, if actions are a box or bits (each 0 or 1)
    uint8_t phase;  // a position in Strategy.phases
    bool halt;      // set it to end the trial without taking this step
} Choice;

// After `done` or `truncated`, the next choice is made at a start, with no steps taken.
typedef struct {
    State from, to;
    const Choice *choice;
    double reward;
    bool done, truncated;
} Transition;

typedef struct Strategy Strategy;
struct Strategy {
    Variant variant;

    // Stands in for this one where there is no shape, and is configured from the same Spec.
    const Strategy *for_vectors;
    bool takes_vectors; // without either, a world that has no shape is refused

    // Called once, to check the keys and the setting. All threads read what it returns, which is
    // released with `release`, or else with free(). Null if there is nothing to keep.
    void *(*configure)(Spec spec, const Setting *setting);
    void (*release)(void *configured);

    // An agent lives on one thread at a time, through many trials. Null if it has no memory, and
    // then the functions below are given what `configure` returned.
    void *(*create)(const void *configured, const Setting *setting);
    void (*destroy)(void *agent);

    // Forgets everything, at a cost that follows the last trial's steps, not the world's size.
    // It comes before the first trial too. Nothing of one trial may show in the next.
    void (*reset)(void *agent, Random *random);

    // The state has at least one action. `random` is the trial's own stream, the only one to use.
    void (*choose)(void *agent, State state, uint64_t episode_steps, Random *random,
                   Choice *choice);

    // In place of `choose`, where there is no shape: fills in the action of every live lane at
    // once. Lane i has agents[i] and randoms[i].
    void (*choose_lanes)(void *const *agents, Random *randoms, Lanes *lanes, uint32_t live);

    // Everything from here on may be null.
    void (*learn)(void *agent, const Transition *transition);

    // For --emit policy. Gives the state's best pair, its value and how often that pair was
    // tried; or NONE, to leave the state out. Called for each state in order, from 0.
    uint32_t (*best_pair)(void *agent, uint32_t state, double *value, double *seen);

    // The columns that the e3 tool adds.
    const char *const *phases; // ending in null
    uint64_t (*known)(const void *agent);

    // Whether it may stop trying some action for good, so that a goal which a random walk would
    // meet is not sure to be. Such a trial always gets a limit on its steps.
    bool settles;
};

extern const Catalogue strategies;
