// The tables of hitting(1): questions about one world, and their answers as rows.
#pragma once

#include "chain/hitting/distribution.h"
#include "stream/writer.h"

typedef struct {
    Question question;   // without its world, policy, targets and starts
    const char *targets; // a list; with `each_target` it may be null, for all states
    bool each_target;
    bool each_start;  // of those with weight in the model's start
    bool every_state; // or, with that, of all states

    bool summary; // or else the distribution
    Steps steps;
    NumberList quantiles;
} Hitting;

// Uses up the model and the policy, so that a large solve can have their memory.
void hitting_write(const Hitting *hitting, Model *model, Policy *policy, Writer *writer);
