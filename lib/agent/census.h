// How often each transition was made, for --emit counts.
#pragma once

#include "agent/runner.h"

typedef struct {
    uint64_t count, starts;
} Times;

// A finite world's transitions are numbered as its outcomes are, and a simulator's as they come.
struct Census {
    const Model *model; // or null
    Labels met;         // the bytes of each of a simulator's transitions
    Times *times;
    size_t capacity;
};

typedef struct {
    Step step;
    Times times;
} Counted;

Census *census_open(const Model *model);
void census_close(Census *census);

uint32_t census_number(Census *census, const Step *step);
void census_merge(Census *into, const Census *from);

// In order of state, action and next state. The caller frees the list.
Counted *census_list(const Census *census, size_t *count);
