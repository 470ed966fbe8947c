// The distribution of T, step by step.
#pragma once

#include "chain/hitting/walk.h"
#include "stream/number_list.h"

// Which steps: those in `at` if there are any, or else all until either limit is met.
typedef struct {
    NumberList at; // rising
    double last;   // infinite for no limit
    double tail;   // stop once less than this is still to hit; 0 for no limit
} Steps;

typedef struct {
    uint32_t entry;
    double step, probability, cumulative, survival;
} Point;

// Calls `put` for each entry and step in order. A table that would be astronomically long is a
// failure, before the first call wherever that can be foreseen.
void distribution_of(const Walk *walk, Steps steps, void (*put)(void *context, Point point),
                     void *context);
