#include "world/table/episodes.h"

#include <math.h>

static void park_current(Episodes *episodes) {
    RESERVE(episodes->parked, episodes->parked_capacity, episodes->parked_count + 1);
    map_intern(&episodes->parked_ids, episodes->current.id, (uint32_t)episodes->parked_count);
    episodes->parked[episodes->parked_count++] = episodes->current;
}

// The last parked episode moves into the gap.
static void resume(Episodes *episodes, uint32_t slot) {
    episodes->current = episodes->parked[slot];
    episodes->parked[slot] = episodes->parked[--episodes->parked_count];
    map_probe(&episodes->parked_ids, episodes->parked[slot].id)->id = slot;
    map_remove(&episodes->parked_ids, episodes->current.id);
}

static void switch_to(Episodes *episodes, uint64_t id) {
    if (episodes->has_current)
        park_current(episodes);
    uint32_t slot = map_find(&episodes->parked_ids, id);
    if (slot != NONE) {
        resume(episodes, slot);
    } else {
        episodes->current.id = id;
        episodes->current.length = 0;
        episodes->current.has_rows = false;
    }
    episodes->has_current = true;
}

static inline Episode *episode_of(Episodes *episodes, const Step *step, const Batch *batch,
                                  size_t row) {
    if (row == 0) {
        episodes->part += batch->file_index != episodes->file_index;
        episodes->file_index = batch->file_index;
        episodes->next_join = 0;
    }
    for (; episodes->next_join < batch->join_count && batch->joins[episodes->next_join] <= row;
         episodes->next_join++)
        episodes->part++;
    if (!episodes->has_current || episodes->current.id != step->episode)
        switch_to(episodes, step->episode);
    return &episodes->current;
}

// A header that ends a batch stands before the next batch's first row.
static inline void leave_row(Episodes *episodes, const Step *step, const Batch *batch, size_t row) {
    episodes->current.part = episodes->part;
    episodes->has_current = !step->done && !step->truncated;
    episodes->part += episodes->next_join < batch->join_count && row + 1 == batch->row_count;
}

static inline void check_time(const Episodes *episodes, const Step *step, const Batch *batch,
                              size_t row) {
    const Schema *schema = episodes->schema;
    double before = episodes->current.last.time;
    if (!schema_has(schema, ROLE_STEP) || step->time > before)
        return;
    Text name = reader_name(schema->reader, schema->column[ROLE_STEP]);
    fail_at(
        batch_place(batch, row),
        "column '%.*s': found %.15g after %.15g, expected it to increase within an episode: sort "
        "the rows oldest first, or name the episodes with --map episode=COLUMN",
        SHOWN(name), step->time, before);
}

static inline void add(Episodes *episodes, const Step *step) {
    Episode *episode = &episodes->current;
    if (episode->length == 0)
        episode->number = episodes->begun++;
    episodes->add(episodes->context, step, episode);
    episode->length++;
}

void episodes_follow(Episodes *episodes, const Step *step, uint64_t state, uint64_t next,
                     const Batch *batch, size_t row) {
    Episode *episode = episode_of(episodes, step, batch, row);
    if (step->lacks_state || (step->lacks_next && !step->done)) {
        episodes->has_current = false;
        return;
    }
    if (episode->length && episode->position == state) {
        if (episode->part == episodes->part)
            check_time(episodes, step, batch, row);
        episodes->weights_vary |= step->weight != episode->last.weight;
    } else if (episode->length) {
        if (episode->part == episodes->part && schema_has(episodes->schema, ROLE_EPISODE))
            check_time(episodes, step, batch, row);
        if (episode->part == episodes->part && episodes->broken)
            episodes->broken(episodes->context, episode->position);
        episode->length = 0;
    }
    add(episodes, step);
    episode->position = next;
    episode->last.time = step->time;
    episode->last.weight = step->weight;
    leave_row(episodes, step, batch, row);
}

static void add_derived(Episodes *episodes, const Step *step, Place place) {
    if (step->lacks_action)
        fail_at(place, "the action is missing, and only an episode's last row may lack one");
    if (isnan(step->reward))
        fail_at(place,
                "the reward is missing, and only a row that merely ends an episode may lack one");
    add(episodes, step);
}

void episodes_derive(Episodes *episodes, const Step *step, const Batch *batch, size_t row) {
    Episode *episode = episode_of(episodes, step, batch, row);
    Place place = batch_place(batch, row);
    if (episode->has_rows && episode->part != episodes->part && !episodes->one_sequence)
        fail_at(place, "an episode that an earlier file left open may go on here, or be another: "
                       "give --sequence if it goes on, or else give each its own id");
    if (episode->has_rows)
        check_time(episodes, step, batch, row);
    bool acts_last = step->done && !step->lacks_action && schema_has(episodes->schema, ROLE_ACTION);
    if (step->done && step->lacks_action && fabs(step->reward) > 0)
        fail_at(place,
                "this row ends an episode without an action, so its reward belongs to no move: "
                "add it to the row before, or give the row an action");
    if (step->lacks_state) {
        episode->length = 0;
    } else if (episode->has_rows && !episode->last.lacks_state) {
        Step *before = &episode->last;
        before->next = step->state;
        before->done = step->done && !acts_last;
        before->truncated = step->truncated;
        add_derived(episodes, before, episode->last_place);
    }
    episode->has_rows = true;
    episode->last = *step;
    episode->last_place = place;
    if (acts_last && !step->lacks_state) {
        episode->last.lacks_next = true;
        add_derived(episodes, &episode->last, place);
    }
    leave_row(episodes, step, batch, row);
}

void episodes_free(Episodes *episodes) {
    map_free(&episodes->parked_ids);
    free(episodes->parked);
}
