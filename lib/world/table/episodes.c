#include "world/table/episodes.h"

#include <math.h>

static uint32_t current_slot(const Episodes *episodes) {
    return (uint32_t)(episodes->current - episodes->slots);
}

static void close_current(Episodes *episodes) {
    if (episodes->current->is_listed)
        map_remove(&episodes->listed, episodes->current->id);
    RESERVE(episodes->vacant, episodes->vacant_capacity, episodes->vacant_count + 1);
    episodes->vacant[episodes->vacant_count++] = current_slot(episodes);
    episodes->current->has_rows = false;
    episodes->current = NULL;
}

static Episode *open_episode(Episodes *episodes, uint64_t id) {
    size_t slot = episodes->vacant_count ? episodes->vacant[--episodes->vacant_count]
                                         : episodes->slot_count++;
    RESERVE(episodes->slots, episodes->slot_capacity, episodes->slot_count);
    episodes->slots[slot] = (Episode){.id = id};
    return &episodes->slots[slot];
}

static void switch_to(Episodes *episodes, uint64_t id) {
    if (episodes->current && !episodes->current->is_listed) {
        map_intern(&episodes->listed, episodes->current->id, current_slot(episodes));
        episodes->current->is_listed = true;
    }
    uint32_t slot = map_find(&episodes->listed, id);
    episodes->current = slot == NONE ? open_episode(episodes, id) : &episodes->slots[slot];
}

void episodes_expect(const Episodes *episodes, const Step *later, const Step *sooner) {
    map_prefetch(&episodes->listed, later->episode);
    uint32_t slot = map_find(&episodes->listed, sooner->episode);
    for (size_t at = 0; slot != NONE && at <= sizeof(Episode); at += sizeof(Episode) / 2)
        __builtin_prefetch((const char *)&episodes->slots[slot] + at);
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
    if (!episodes->current || episodes->current->id != step->episode)
        switch_to(episodes, step->episode);
    return episodes->current;
}

// A header that ends a batch stands before the next batch's first row.
static inline void leave_row(Episodes *episodes, const Step *step, const Batch *batch, size_t row) {
    episodes->current->part = episodes->part;
    if (step->done || step->truncated)
        close_current(episodes);
    episodes->part += episodes->next_join < batch->join_count && row + 1 == batch->row_count;
}

static inline void check_time(const Episodes *episodes, const Step *step, const Batch *batch,
                              size_t row) {
    const Schema *schema = episodes->schema;
    double before = episodes->current->last.time;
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
    Episode *episode = episodes->current;
    if (episode->length == 0)
        episode->number = episodes->begun++;
    episodes->add(episodes->context, step, episode);
    episode->length++;
}

void episodes_follow(Episodes *episodes, const Step *step, uint64_t state, uint64_t next,
                     const Batch *batch, size_t row) {
    Episode *episode = episode_of(episodes, step, batch, row);
    if (step_has_gap(step)) {
        close_current(episodes);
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
    episodes->has_rewards |= step->reward != 0;
    add(episodes, step);
}

static void leave_reward_unused(Episodes *episodes, const Episode *episode) {
    if (fabs(episode->last.reward) > 0 && !episode->last.lacks_state && !episodes->unused_rewards++)
        episodes->unused_place = episode->last_place;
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
    } else if (step->done) {
        leave_reward_unused(episodes, episode);
    }
    leave_row(episodes, step, batch, row);
}

// A table that marks its endings has said that the open episodes were cut off, and so has one that
// is a single sequence. In any other, their last rewards may be what the episodes were run for.
static void report_unused_rewards(Episodes *episodes) {
    bool may_have_ended = episodes->slot_count > 1 && !schema_has(episodes->schema, ROLE_DONE) &&
                          !schema_has(episodes->schema, ROLE_TRUNCATED);
    for (size_t slot = 0; may_have_ended && slot < episodes->slot_count; slot++)
        if (episodes->slots[slot].has_rows)
            leave_reward_unused(episodes, &episodes->slots[slot]);
    if (!episodes->unused_rewards)
        return;
    Place place = episodes->unused_place;
    const char *cure =
        "give each such row an action and done, or move its reward to the row before";
    if (episodes->needs_rewards && !episodes->has_rewards)
        fail_at(place,
                "all the rewards are on last rows of episodes, which are not moves: %s; "
                "or give --map reward= to do without",
                cure);
    note(
        "%s:%ju: rewards on the last rows of episodes are not used (%ju in all): if they count, %s",
        place.file, (uintmax_t)place.line, (uintmax_t)episodes->unused_rewards, cure);
}

void episodes_finish(Episodes *episodes) {
    report_unused_rewards(episodes);
    map_free(&episodes->listed);
    free(episodes->slots);
    free(episodes->vacant);
}
