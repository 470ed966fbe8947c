// A log whose states are vectors, row by row.
#pragma once

#include "base/labels.h"

typedef struct {
    char *name;           // for messages
    Labels state_names;   // "x" and "y" for state.x and state.y; their count is the dimension
    Labels action_names;  // likewise, if actions are vectors
    Labels action_labels; // if they are not

    size_t count;
    double *state, *next;  // [row * dimension + i]; `next` repeats `state` at an unnamed ending
    double *action_vector; // null if actions are labels
    uint32_t *action;      // null if actions are vectors
    double *reward;
    double *weight; // how many times the row was seen
    bool *done;
    bool *first;       // the row begins an episode
    uint32_t *episode; // from 0, in order of beginning; an unordered log starts one at each break
    uint32_t episode_count;
} Samples;

void samples_free(Samples *samples);
