// The one trial loop. It is compiled once for each Mode, so a step tests only what can vary.
#include "agent/lane.h"

#include "base/hints.h"

typedef struct {
    bool simulated;
    Chooser chooser;
    bool detailed;
} Mode;

// What a step reads of the course, copied where no store can be taken to change it.
typedef struct {
    const uint32_t *first_pair; // null without a shape
    const Span *spans;
    const Deal *deals;
    const bool *target;
} Tables;

static inline Tables tables_of(const Course *course) {
    return (Tables){course->shape.first_pair, course->terrain.spans, course->deals,
                    course->goals.target};
}

typedef struct {
    uint32_t from, pair; // `pair` is NONE without a shape
    double reward;
    bool first; // the state that it led to is new
} Move;

// Whether the pairs tried have to be stamped. A small deck's deals count them for less.
INLINED bool stamps_pairs(const Lane *lane, Mode mode) {
    if (mode.chooser == BY_SMALL_DECK)
        return mode.detailed && lane->pairs_wanted != NONE;
    return mode.chooser != BY_LANES;
}

// Leaves in `*bits` what the choice did not use of them.
INLINED uint32_t choose_pair(const Tables *tables, Lane *lane, uint64_t *bits, Mode mode) {
    const uint32_t *first = tables->first_pair + lane->state;
    StateCell *cell = &lane->state_cells[lane->state];
    if (mode.chooser == BY_CHANCE)
        return first[0] + take_below(bits, first[1] - first[0]);
    if (mode.chooser == BY_DECK)
        return deck_deal(cell, lane->pair_cells, first[0], first[1], bits);
    if (mode.chooser != BY_SMALL_DECK)
        return first[0] + lane->choice.index;
    const Deal *deal = small_deck_deal(cell, tables->deals, bits);
    if (!stamps_pairs(lane, mode))
        lane->pairs += deal->tried < first[1] - first[0];
    return first[0] + deal->action;
}

// Decides the lane's next step, unless its agent halts. That step is counted a round later, when
// the addresses it stores to are known early enough not to hold up the other lanes' loads.
INLINED bool plan_step(Runner *runner, const Tables *tables, Lane *lane, Mode mode) {
    Random *random = mode.simulated ? &runner->randoms[lane->slot] : &lane->random;
    if (mode.chooser == BY_AGENT) {
        const double *vectors = mode.simulated ? runner->simulation->state : NULL;
        runner->course->strategy->choose(
            runner->agents[lane->slot], lane_state(runner, lane, lane->state, vectors),
            lane_steps(lane) - lane->episode_began, random, &lane->choice);
        if (lane->choice.halt)
            return false;
    }
    if (!mode.simulated) {
        uint64_t bits = random_bits(random);
        uint32_t span =
            mode.chooser == BY_CHANCE ? lane->state : choose_pair(tables, lane, &bits, mode);
        if (mode.detailed && runner->staged) {
            lane->draw = (Draw){&tables->spans[span], bits};
            __builtin_prefetch(lane->draw.span);
        } else
            lane->edge = span_draw(tables->spans[span], bits);
    } else if (mode.chooser != BY_LANES &&
               runner->simulation->simulator->actions.kind == SPACE_LABELS) {
        if (mode.chooser != BY_AGENT) {
            uint64_t bits = random_bits(random);
            lane->choice.index =
                choose_pair(tables, lane, &bits, mode) - tables->first_pair[lane->state];
        }
        *lane->choice.vector = lane->choice.index;
    }
    return true;
}

// Has the lane attended to after the step that it is taking.
static inline void interrupt(Lane *lane) {
    lane->due -= lane->countdown - 1;
    lane->countdown = 1;
}

static inline size_t outcome_of(const Runner *runner, const Lane *lane) {
    return lane->edge - runner->course->terrain.edges;
}

INLINED Move finite_move(const Runner *runner, Lane *lane, Mode mode) {
    const Edge *edge = lane->edge;
    Move move = {.from = lane->state, .pair = edge->pair, .reward = edge->reward};
    lane->state = edge->next;
    if (RARELY(lane->state_cells[lane->state].stamp != lane->stamp)) {
        const Model *model = runner->course->terrain.model;
        bool eventful = lane->state == model->state_count;
        if (eventful)
            lane->state = model->next[outcome_of(runner, lane)];
        move.first = lane_see(runner->course, lane, mode.chooser);
        if (eventful || lane->states == lane->states_wanted)
            interrupt(lane);
    }
    return move;
}

// A simulator steps all its lanes at once, and each lane's move is read afterwards.
INLINED Move simulated_move(const Runner *runner, const Tables *tables, Lane *lane, Mode mode) {
    const Lanes *simulation = runner->simulation;
    bool has_pairs = mode.chooser != BY_LANES && runner->course->setting.shape;
    Move move = {.from = lane->state,
                 .pair = has_pairs ? tables->first_pair[lane->state] + lane->choice.index : NONE,
                 .reward = simulation->reward[lane->slot]};
    lane->state = simulation->region[lane->slot];
    if (lane->state != NONE && RARELY(lane->state_cells[lane->state].stamp != lane->stamp)) {
        move.first = lane_see(runner->course, lane, mode.chooser);
        if ((tables->target && tables->target[lane->state]) || lane->states == lane->states_wanted)
            interrupt(lane);
    }
    if (RARELY((simulation->done | simulation->truncated) >> lane->slot & 1))
        interrupt(lane);
    return move;
}

// The move in full, once the lane has counted it. `truncated` is set if the episode stops here.
INLINED Step describe(const Runner *runner, const Lane *lane, Move move, Mode mode) {
    Step step = {.state = move.from,
                 .next = lane->state,
                 .phase = lane->choice.phase,
                 .reward = move.reward,
                 .trial = lane->trial,
                 .episode = lane->episodes + 1};
    bool stops = lane_out_of_steps(runner, lane);
    if (mode.simulated) {
        const Lanes *simulation = runner->simulation;
        if (simulation->simulator->actions.kind == SPACE_LABELS)
            step.action = (uint32_t)simulation->action[lane->slot];
        step.done = simulation->done >> lane->slot & 1;
        stops |= simulation->truncated >> lane->slot & 1;
    } else {
        const Model *model = runner->course->terrain.model;
        step.action = model->pair_action[move.pair];
        step.outcome = outcome_of(runner, lane);
        bool eventful = lane->edge->next != lane->state;
        step.done = eventful && model->done[step.outcome];
        stops |= eventful && model->unknown[lane->state];
    }
    step.truncated = stops && !step.done;
    return step;
}

static double *copy_vector(double *out, const Space *space, const double *vectors, size_t slot) {
    if (space->kind == SPACE_LABELS)
        return out;
    return mempcpy(out, vectors + slot * space->width, space->width * sizeof *out);
}

INLINED void record(Runner *runner, const Lane *lane, Step step, Mode mode) {
    Harvest *harvest = runner->harvest;
    if (mode.simulated) {
        const Lanes *simulation = runner->simulation;
        const Simulator *simulator = simulation->simulator;
        double *out = harvest->vectors + harvest->step_count * runner->vector_width;
        out = copy_vector(out, &simulator->states, simulation->previous, lane->slot);
        out = copy_vector(out, &simulator->actions, simulation->action, lane->slot);
        copy_vector(out, &simulator->states, simulation->state, lane->slot);
    }
    harvest->steps[harvest->step_count++] = step;
}

INLINED void count(Runner *runner, const Lane *lane, Step step, Mode mode) {
    Census *census = runner->census;
    size_t number = mode.simulated ? census_number(census, &step) : step.outcome;
    census->times[number].count++;
    census->times[number].starts += lane_steps(lane) == lane->episode_began + 1;
}

INLINED void teach(Runner *runner, const Lane *lane, Step step, Mode mode) {
    const Lanes *simulation = runner->simulation;
    Transition transition = {
        .from = lane_state(runner, lane, step.state, mode.simulated ? simulation->previous : NULL),
        .to = lane_state(runner, lane, step.next, mode.simulated ? simulation->state : NULL),
        .choice = &lane->choice,
        .reward = step.reward,
        .done = step.done,
        .truncated = step.truncated};
    runner->course->strategy->learn(runner->agents[lane->slot], &transition);
}

// return = sum over steps of gamma^t * reward, where t counts from the start of the episode
INLINED void add_reward(const Runner *runner, Lane *lane, double reward, Mode mode) {
    lane->total += mode.detailed ? lane->discount * reward : reward;
    if (mode.detailed) // subnormal numbers are slow, and would never fall to 0
        lane->discount = lane->discount > 0x1p-900 ? lane->discount * runner->gamma : 0;
}

// Counts the step that was planned. Returns whether the trial goes on.
INLINED bool take_step(Runner *runner, const Tables *tables, Lane *lane, Mode mode) {
    Move move = mode.simulated ? simulated_move(runner, tables, lane, mode)
                               : finite_move(runner, lane, mode);
    add_reward(runner, lane, move.reward, mode);
    if (stamps_pairs(lane, mode) && (!mode.simulated || move.pair != NONE)) {
        lane->pairs += lane->pair_cells[move.pair].stamp < lane->stamp;
        lane->pair_cells[move.pair].stamp = lane->stamp;
    }
    lane->countdown--;
    if (mode.detailed && runner->kind == EMIT_VISITS && lane->state != NONE)
        lane_visit(lane, move.first);
    if (mode.detailed && runner->kind == EMIT_TRANSITIONS)
        record(runner, lane, describe(runner, lane, move, mode), mode);
    if (mode.detailed && runner->kind == EMIT_COUNTS)
        count(runner, lane, describe(runner, lane, move, mode), mode);
    if (mode.chooser == BY_AGENT && runner->course->strategy->learn)
        teach(runner, lane, describe(runner, lane, move, mode), mode);
    if (RARELY(lane->countdown == 0) ||
        RARELY(mode.detailed && (lane->pairs == lane->pairs_wanted || lane->entered))) {
        Step step = describe(runner, lane, move, mode);
        return lane_attend(runner, lane, step.done || step.truncated);
    }
    return true;
}

// Begins trials until one has a step to take. Returns false if there is none left.
static bool launch(Runner *runner, Lane *lane) {
    const Tables tables = tables_of(runner->course);
    Mode mode = {runner->simulation != NULL, runner->chooser, runner->detailed};
    while (runner->next_trial < runner->end_trial) {
        if (lane_begin(runner, lane) && plan_step(runner, &tables, lane, mode))
            return true;
        lane_conclude(runner, lane);
    }
    return false;
}

// Gives the lane a new trial, or else puts the last running lane in its place.
static bool replace_trial(Runner *runner, Lane *lane) {
    lane_conclude(runner, lane);
    if (launch(runner, lane))
        return true;
    runner->live_slots &= ~(1U << lane->slot);
    Lane idle = *lane;
    *lane = runner->lanes[--runner->running];
    runner->lanes[runner->running] = idle;
    return false;
}

// In a world too large for the cache, each lane's next few loads would miss it one after another.
// Short loops over the lanes let the misses of all of them overlap.
INLINED void fetch_ahead(const Runner *runner, const Tables *tables, Lane *lanes, Lane *end,
                         Mode mode) {
    for (Lane *lane = lanes; lane < end; lane++)
        lane->edge = span_draw(*lane->draw.span, lane->draw.bits);
    for (Lane *lane = lanes; lane < end; lane++) {
        uint32_t next = lane->edge->next;
        __builtin_prefetch(&lane->state_cells[next]);
        if (stamps_pairs(lane, mode))
            __builtin_prefetch(&lane->pair_cells[lane->edge->pair]);
        if (runner->kind == EMIT_TRANSITIONS)
            __builtin_prefetch(&runner->course->shape.pair_action[lane->edge->pair]);
        __builtin_prefetch((const void *)&runner->course->terrain.laid[next]);
        __builtin_prefetch(mode.chooser == BY_CHANCE ? (const void *)&tables->spans[next]
                                                     : &tables->first_pair[next]);
    }
    for (Lane *lane = lanes; mode.chooser == BY_DECK && lane < end; lane++) {
        uint32_t next = lane->edge->next;
        if (next == runner->course->terrain.model->state_count)
            continue;
        const StateCell *cell = &lane->state_cells[next];
        uint32_t first = tables->first_pair[next], left = tables->first_pair[next + 1] - first;
        if (cell->stamp == lane->stamp)
            left = cell->deck & ~DECK_GATHERED;
        Random copy = lane->random;
        __builtin_prefetch(&lane->pair_cells[first + random_below(&copy, left)]);
        __builtin_prefetch(&lane->pair_cells[first + left - 1]);
    }
}

INLINED void run(Runner *runner, size_t room, Mode mode) {
    const Tables tables = tables_of(runner->course);
    Lane *end = runner->lanes + runner->running;
    while (end > runner->lanes) {
        if (mode.detailed && runner->harvest->step_count >= room)
            return;
        if (!mode.simulated && mode.detailed && runner->staged)
            fetch_ahead(runner, &tables, runner->lanes, end, mode);
        if (mode.chooser == BY_LANES)
            runner->course->strategy->choose_lanes(runner->agents, runner->randoms,
                                                   runner->simulation, runner->live_slots);
        if (mode.simulated)
            lanes_step(runner->simulation, runner->live_slots);
        Lane *lane = runner->lanes, *last = end;
        if (!mode.simulated && !mode.detailed && sprint_pays(runner)) {
            lane = sprint(runner);
            last = lane + 1;
        }
        while (lane < last) {
            bool goes_on =
                take_step(runner, &tables, lane, mode) && plan_step(runner, &tables, lane, mode);
            if (RARELY(!goes_on) && !replace_trial(runner, lane))
                end--, last--;
            else
                lane++;
        }
    }
}

INLINED void run_chooser(Runner *runner, size_t room, bool simulated, Chooser chooser) {
    if (runner->detailed)
        run(runner, room, (Mode){simulated, chooser, true});
    else
        run(runner, room, (Mode){simulated, chooser, false});
}

void runner_loop(Runner *runner, Harvest *harvest, size_t room) {
    runner->harvest = harvest;
    while (runner->running < runner->width && launch(runner, &runner->lanes[runner->running]))
        runner->live_slots |= 1U << runner->lanes[runner->running++].slot;
    if (runner->chooser == BY_LANES)
        run_chooser(runner, room, true, BY_LANES);
    else if (runner->simulation) // its own steps cost far more than these tests
        run(runner, room, (Mode){true, runner->chooser, true});
    else if (runner->chooser == BY_CHANCE)
        run_chooser(runner, room, false, BY_CHANCE);
    else if (runner->chooser == BY_SMALL_DECK)
        run_chooser(runner, room, false, BY_SMALL_DECK);
    else if (runner->chooser == BY_DECK)
        run_chooser(runner, room, false, BY_DECK);
    else
        run_chooser(runner, room, false, BY_AGENT);
}
