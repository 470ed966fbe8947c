// A trial's life between its steps: beginning, restarting, meeting limits and stopping.
#include "agent/lane.h"

static void begin_episode(Runner *runner, Lane *lane) {
    const Starts *starts = runner->course->experiment->starts;
    Random *random = lane_random(runner, lane);
    size_t start = lane->start;
    if (!starts->each && starts->count > 1)
        start = alias_draw(starts->slots, starts->count, random_bits(random));
    if (runner->simulation) {
        if (lane->episodes == 0)
            lanes_reset(runner->simulation, lane->slot, random_bits(random),
                        starts_vector(starts, start));
        else
            lanes_restart(runner->simulation, lane->slot, starts_vector(starts, start));
        lane->state = runner->simulation->region[lane->slot];
    } else {
        lane->state = starts->states[start];
    }
    lane->episode_began = lane_steps(lane);
    lane->discount = 1;
    if (lane->state == NONE)
        return;
    bool first = lane_see(runner->course, lane, runner->chooser);
    if (runner->kind == EMIT_VISITS)
        lane_visit(lane, first);
}

// A simulator does not say which states end its episodes. So the pairs wanted are those of the
// states that the walk has gone on from, and they are all there is once every state has been seen.
static bool simulator_pairs_covered(const Runner *runner, Lane *lane, bool ended) {
    const Model *shape = runner->course->setting.shape;
    if (!ended && lane->entered[lane->state] != lane->stamp) {
        lane->entered[lane->state] = lane->stamp;
        lane->pairs_wanted += model_action_count(shape, lane->state);
    }
    return lane->pairs == lane->pairs_wanted && lane->states == shape->state_count;
}

static bool goal_met(const Runner *runner, Lane *lane, bool ended) {
    const bool *target = runner->course->goals.target;
    return (target && lane->state != NONE && target[lane->state]) ||
           lane->states == lane->states_wanted ||
           (lane->entered ? simulator_pairs_covered(runner, lane, ended)
                          : lane->pairs == lane->pairs_wanted);
}

// A cover fails for good when the walk's rank passes that of something it has not seen.
static bool cover_possible(const Lane *lane, const Checklist *list, uint32_t *checked,
                           uint32_t rank) {
    for (; *checked < list->count && list->items[*checked].rank < rank; ++*checked) {
        uint32_t id = list->items[*checked].id;
        bool of_states = list == &lane->scope.states;
        if ((of_states ? lane->state_cells[id].stamp : lane->pair_cells[id].stamp) != lane->stamp)
            return false;
    }
    return !list->impossible;
}

// Where the world forks, a closed component may also be the end for states of a higher rank.
static bool stranded(const Goals *goals, const Lane *lane) {
    if (!lane->scope.forks || !goals->closed[goals->component[lane->state]])
        return false;
    const Checklist *list = &lane->scope.states;
    for (uint32_t i = lane->states_checked; i < list->count; i++)
        if (list->items[i].rank > goals->rank[lane->state] &&
            lane->state_cells[list->items[i].id].stamp != lane->stamp)
            return true;
    return false;
}

static bool target_possible(const Goals *goals, const Lane *lane) {
    const Limits *limits = &goals->limits;
    if (goals->starts->each) {
        uint32_t from_start = goals->distance[goals->starts->states[lane->start]];
        if (from_start == NONE || (limits->episode_steps && from_start > limits->episode_steps))
            return false;
    }
    bool may_restart = goals->rank[lane->state] == 0 && lane->episodes + 1 != limits->episodes;
    return may_restart || goals->distance[lane->state] != NONE;
}

static bool has_hope(Runner *runner, Lane *lane) {
    const Goals *goals = &runner->course->goals;
    const Limits *limits = &goals->limits;
    if (!goals->rank)
        return !limits->target || lane->scope.target || limits->cover || limits->cover_pairs;
    uint32_t rank = goals->rank[lane->state];
    if (!limits_have_goal(limits)) {
        if (rank > 0)
            runner->shortfall.trapped++;
        return rank == 0;
    }
    return (limits->target && target_possible(goals, lane)) ||
           (limits->cover &&
            cover_possible(lane, &lane->scope.states, &lane->states_checked, rank) &&
            !stranded(goals, lane)) ||
           (limits->cover_pairs &&
            cover_possible(lane, &lane->scope.pairs, &lane->pairs_checked, rank));
}

static bool has_patience(Runner *runner, Lane *lane) {
    const Goals *goals = &runner->course->goals;
    if (lane_steps(lane) != lane->patience_due)
        return true;
    uint64_t progress = goals->limits.episodes ? lane->episodes : 0;
    if (limits_have_goal(&goals->limits))
        progress += (uint64_t)lane->states + lane->pairs;
    if (progress == lane->progress) {
        runner->shortfall.impatient++;
        return false;
    }
    lane->progress = progress;
    lane->patience_due += goals->patience;
    return true;
}

static void set_countdown(Runner *runner, Lane *lane) {
    const Limits *limits = &runner->course->goals.limits;
    uint64_t steps = lane_steps(lane);
    if (steps - lane->beat == runner->beat_steps) {
        runner->steps_unmetered += runner->beat_steps;
        lane->beat = steps;
        runner_meter(runner);
    }
    uint64_t due = MIN(lane->beat + runner->beat_steps, lane->patience_due);
    if (limits->steps)
        due = MIN(due, limits->steps);
    if (limits->episode_steps)
        due = MIN(due, lane->episode_began + limits->episode_steps);
    lane->due = due;
    lane->countdown = due - steps;
}

// Whether the episode is over before its first step.
static bool stillborn(const Runner *runner, const Lane *lane) {
    const Model *model = runner->course->experiment->world.model;
    return model && model_action_count(model, lane->state) == 0;
}

bool lane_attend(Runner *runner, Lane *lane, bool ended) {
    const Limits *limits = &runner->course->goals.limits;
    ended |= limits->episode_steps && lane_out_of_steps(runner, lane);
    for (;;) {
        lane->episodes += ended;
        if (goal_met(runner, lane, ended)) {
            lane->verdict = REACHED;
            return false;
        }
        if ((limits->steps && lane_steps(lane) == limits->steps) ||
            (limits->episodes && lane->episodes == limits->episodes))
            return false;
        if (!ended)
            break;
        const Starts *starts = runner->course->experiment->starts;
        if (lane_steps(lane) == 0 && (starts->each || !runner->course->can_step))
            return false;
        begin_episode(runner, lane);
        ended = stillborn(runner, lane);
    }
    if (!has_hope(runner, lane) || !has_patience(runner, lane)) {
        lane->verdict = MISSED;
        return false;
    }
    set_countdown(runner, lane);
    return true;
}

void lane_conclude(Runner *runner, Lane *lane) {
    Harvest *harvest = runner->harvest;
    uint64_t steps = lane_steps(lane);
    runner->steps_unmetered += steps - lane->beat;
    runner->trials_unmetered++;
    if (runner->kind == EMIT_TRANSITIONS && steps > 0) {
        Step *last = &harvest->steps[harvest->step_count - 1];
        last->truncated = !last->done;
    }
    if (runner->kind != EMIT_TRIALS && runner->kind != EMIT_VISITS)
        return;
    if (lane->sprinted)
        sprint_recount(runner, lane);
    uint64_t (*known)(const void *) = runner->course->strategy->known;
    harvest->results[lane->trial - harvest->first_trial] =
        (Result){.steps = steps,
                 .episodes = lane->episodes,
                 .known = known ? known(runner->agents[lane->slot]) : 0,
                 .total = lane->total,
                 .states = lane->states,
                 .pairs = lane->pairs,
                 .verdict = lane->verdict,
                 .first_visit = harvest->visit_count};
    if (runner->kind == EMIT_VISITS && lane->states > 0) {
        RESERVE(harvest->visits, harvest->visit_capacity, harvest->visit_count + lane->states);
        memcpy(harvest->visits + harvest->visit_count, lane->visits, lane->states * sizeof(Visit));
        harvest->visit_count += lane->states;
    }
}

// Once in four billion trials the stamps come round again.
static void take_stamp(const Runner *runner, Lane *lane) {
    if (++lane->stamp != 0)
        return;
    size_t places = world_places(runner->course->experiment->world)->count;
    memset(lane->state_cells, 0, places * sizeof(StateCell));
    memset(lane->pair_cells, 0, runner->course->shape.pair_count * sizeof(PairCell));
    if (lane->entered)
        memset(lane->entered, 0, places * sizeof *lane->entered);
    lane->stamp = 1;
}

static void take_start(const Runner *runner, Lane *lane) {
    const Goals *goals = &runner->course->goals;
    const Limits *limits = &goals->limits;
    size_t last = lane->start;
    lane->start = (lane->trial - 1) % goals->starts->count;
    bool needs_scope = limits->cover || limits->cover_pairs || (limits->target && !goals->distance);
    if (!needs_scope || (lane->owns_scope && scope_shared(goals, lane->start, last)))
        return;
    if (lane->owns_scope)
        scope_free(&lane->scope);
    lane->scope = scope_from(goals, lane->start, 1, runner->scope_scratch);
    lane->owns_scope = true;
}

static void set_goals(const Runner *runner, Lane *lane) {
    const Goals *goals = &runner->course->goals;
    const Limits *limits = &goals->limits;
    if (goals->starts->each)
        take_start(runner, lane);
    lane->states_wanted = limits->cover ? lane->scope.states.count : NONE;
    lane->pairs_wanted = limits->cover_pairs ? lane->scope.pairs.count : NONE;
    lane->states_checked = lane->pairs_checked = 0;
    lane->patience_due = goals->patience ? goals->patience : UINT64_MAX;
    lane->progress = 0;
    lane->verdict = limits_have_goal(limits) ? MISSED : NO_GOAL;
}

bool lane_begin(Runner *runner, Lane *lane) {
    const Course *course = runner->course;
    lane->trial = runner->next_trial++;
    Random *random = lane_random(runner, lane);
    *random = random_stream(course->experiment->seed, lane->trial);
    take_stamp(runner, lane);
    lane->due = lane->countdown = lane->episodes = lane->beat = 0;
    lane->states = lane->pairs = 0;
    lane->total = 0;
    lane->sprinted = false;
    lane->choice = (Choice){.vector = lane->choice.vector};
    set_goals(runner, lane);
    if (course->strategy->reset)
        course->strategy->reset(runner->agents[lane->slot], random);
    begin_episode(runner, lane);
    return lane_attend(runner, lane, stillborn(runner, lane));
}
