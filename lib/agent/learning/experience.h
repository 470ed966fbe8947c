// The model that an agent learns: counts of what it has tried and what followed. States are
// numbered as they are met, so memory and the cost of forgetting follow what was seen.
#pragma once

#include "agent/agent.h"

// Where an episode's end leads: a state of one pair, whose successors are the starts seen so far.
enum { RESTART = 0 };

typedef struct {
    uint32_t label; // the world's number for it
    uint32_t first_pair, pair_count;
    uint32_t tied; // how many of its pairs have been tried `least` times
    double least;  // infinite without pairs, and for RESTART
} SeenState;

typedef struct {
    double tries, reward_sum;
    uint32_t first_move, move_count;
} SeenPair;

typedef struct {
    uint32_t next;
    double count;
    double truncated; // of that count, how often the world restarted on arrival
} SeenMove;

typedef struct {
    const Model *shape;
    uint32_t *number; // per state of the world; 0 until it is seen
    SeenState *states;
    SeenPair *pairs;
    SeenMove *moves;
    size_t state_count, pair_count, move_count;
    size_t state_capacity, pair_capacity, move_capacity;
    Map far_moves; // (pair, next) to its offset, for moves too far into their run to scan for
    double least_reward, most_reward; // of 0 and those seen
} Experience;

Experience experience_new(const Model *shape);
void experience_clear(Experience *experience); // also needed before first use
void experience_free(Experience *experience);

// The number of the state in which a choice is due. Counts a start if no steps have been taken.
uint32_t experience_enter(Experience *experience, State state, uint64_t episode_steps);

// Returns whether the pair had never led there before.
bool experience_record(Experience *experience, const Transition *transition);

// Balanced wandering: which of the state's actions has been tried least, with ties at random.
uint32_t experience_least_tried(const Experience *experience, uint32_t state, Random *random);
