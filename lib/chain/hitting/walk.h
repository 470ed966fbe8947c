// A question about a finite world, as the chain that answers it. A node is a state together with
// whatever the walker must remember: the states seen, the actions tried, and the policy's step.
#pragma once

#include "chain/chain.h"
#include "world/policy.h"

typedef enum { GOAL_TARGET, GOAL_DONE, GOAL_COVER } WalkGoal;

typedef struct {
    const Model *model;
    const Policy *policy; // uniform under LDAS
    bool ldas;
    WalkGoal goal;
    const bool *target; // for each state; null unless that is the goal
    bool revisit, restart;

    // Where the walk starts, and starts again. With `each_start` each of these states is an entry
    // of its own and the weights are not used; then the walk must not cover or restart.
    const uint32_t *starts;
    const double *start_weights;
    uint32_t start_count;
    bool each_start;
} Question;

// The ways to leave the chain.
typedef enum { FATE_HIT, FATE_MISS, FATE_UNKNOWN, FATES } Fate;

// An instant node draws a start, takes no step, and never leads to another instant node.
// The first nodes are the entries, which are instant and which nothing leads to.
typedef struct {
    Chain chain; // an entry leads to every other node
    uint32_t entries;
    bool *instant;
    double *fate[FATES]; // these add up to a node's exit
    double *reward;      // expected from a node's step
    double *uncovered;   // the chance that the policy does not choose that step
} Walk;

// A product past the stated size is a failure.
Walk walk_of(const Question *question);
void walk_free(Walk *walk);

// The fewest edges from each node to one that can meet a fate whose bit is set, or NONE. The caller
// frees them.
uint32_t *walk_distances(const Walk *walk, unsigned fates);
