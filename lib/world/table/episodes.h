// Follows the episodes of a log, which may interleave, in memory for those that are open.
#pragma once

#include "world/table/step.h"

typedef struct {
    uint64_t id;
    uint64_t number;   // from 0, in order of beginning
    uint64_t length;   // transitions so far
    uint64_t position; // what identifies the state that it has reached
    size_t part;       // of the input: each file is one, and so is what follows a repeated header
    bool has_rows, is_listed;
    Step last; // if next states are derived, the row that waits for one
    Place last_place;
} Episode;

typedef struct {
    // Set these.
    const Schema *schema;
    bool one_sequence;
    bool needs_rewards;
    void *context;
    // A transition is complete. It is its episode's first if that has length 0.
    void (*add)(void *context, const Step *step, const Episode *episode);
    // A row did not start from `position`, where the row before it arrived. May be null.
    void (*broken)(void *context, uint64_t position);

    uint64_t begun;
    bool weights_vary;       // along an episode, so the rows are totals and not a history
    bool has_rewards;        // on some derived transition
    uint64_t unused_rewards; // on last rows that may have been meant as moves
    Place unused_place;      // of one of those
    Episode *current;        // that of the last row, unless it closed
    Map listed;              // the slots of the open episodes that another has interrupted
    Episode *slots;
    size_t slot_count, slot_capacity;
    uint32_t *vacant; // slots
    size_t vacant_count, vacant_capacity;
    size_t part, file_index, next_join;
} Episodes;

// Starts to fetch from memory what two coming rows will need, which pays if episodes are many.
void episodes_expect(const Episodes *episodes, const Step *later, const Step *sooner);

static inline bool episodes_are_many(const Episodes *episodes) {
    return episodes->listed.count > SMALL_MAP;
}

// For a row that has its next state. `state` and `next` identify those two.
void episodes_follow(Episodes *episodes, const Step *step, uint64_t state, uint64_t next,
                     const Batch *batch, size_t row);

// For a row whose next state is that of its episode's next row. An unnamed ending `lacks_next`.
void episodes_derive(Episodes *episodes, const Step *step, const Batch *batch, size_t row);

// After the last row. It speaks of rewards that went unused, and frees the memory.
void episodes_finish(Episodes *episodes);
