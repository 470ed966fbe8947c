// The one trial loop. It is compiled once for each Mode, so a step tests only what can vary.
#include "agent/lane.h"

#define SPECIALISED static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

typedef struct {
    bool simulated;
    Chooser chooser;
    bool detailed;
} Mode;

// What a step reads of the world, copied where no store can be taken to change it.
typedef struct {
    const uint32_t *first_pair, *first_outcome;
    const AliasSlot *edges;
    const double *reward;
    const bool *target;
} Terrain;

typedef struct {
    uint32_t pair;    // NONE without a shape
    uint32_t outcome; // in a finite world
    uint32_t next;
    bool eventful;
    double reward;
} Move;

// Leaves in `*bits` what the choice did not use of one random draw.
SPECIALISED uint32_t choose_pair(const Terrain *terrain, Lane *lane, Chooser chooser,
                                 uint64_t *bits) {
    const uint32_t *first = terrain->first_pair + lane->state;
    if (chooser == BY_RAS)
        return first[0] + take_below(bits, first[1] - first[0]);
    if (chooser == BY_LDAS)
        return deck_deal(&lane->state_cells[lane->state], lane->pair_cells, first[0], first[1],
                         bits);
    return first[0] + lane->choice.index;
}

SPECIALISED Move finite_move(const Terrain *terrain, Lane *lane, Chooser chooser) {
    uint64_t bits = random_bits(&lane->random);
    uint32_t pair = choose_pair(terrain, lane, chooser, &bits);
    const uint32_t *first = terrain->first_outcome + pair;
    uint32_t outcome = alias_draw(terrain->edges, first[0], first[1], bits);
    uint32_t payload = terrain->edges[outcome].payload;
    return (Move){pair, outcome, payload & ~EVENTFUL, payload & EVENTFUL, terrain->reward[outcome]};
}

// A simulator steps all its lanes at once, so each lane's move is read afterwards.
static void step_simulation(Runner *runner, const Terrain *terrain) {
    Lanes *simulation = runner->simulation;
    if (runner->chooser == BY_LANES) {
        runner->course->strategy->choose_lanes(runner->agents, runner->randoms, simulation,
                                               runner->live_slots);
    } else if (simulation->simulator->actions.kind == SPACE_LABELS) {
        for (Lane *lane = runner->lanes; lane < runner->lanes + runner->running; lane++) {
            if (runner->chooser != BY_AGENT) {
                uint64_t bits = random_bits(&runner->randoms[lane->slot]);
                lane->choice.index = choose_pair(terrain, lane, runner->chooser, &bits) -
                                     terrain->first_pair[lane->state];
            }
            simulation->action[lane->slot] = lane->choice.index;
        }
    }
    lanes_step(simulation, runner->live_slots);
}

SPECIALISED Move simulated_move(const Terrain *terrain, const Lanes *simulation, const Lane *lane,
                                Chooser chooser) {
    uint32_t next = simulation->region[lane->slot];
    bool has_pairs = chooser != BY_LANES && terrain->first_pair;
    return (Move){.pair = has_pairs ? terrain->first_pair[lane->state] + lane->choice.index : NONE,
                  .next = next,
                  .eventful = (simulation->done | simulation->truncated) >> lane->slot & 1 ||
                              (terrain->target && next != NONE && terrain->target[next]),
                  .reward = simulation->reward[lane->slot]};
}

// The move in full, once the lane has counted it. `truncated` is set if the episode stops here.
SPECIALISED Step describe(const Runner *runner, const Lane *lane, uint32_t from, Move move,
                          Mode mode) {
    Step step = {
        .state = from, .next = move.next, .phase = lane->choice.phase, .reward = move.reward};
    bool stops = lane_out_of_steps(runner, lane);
    if (mode.simulated) {
        const Lanes *simulation = runner->simulation;
        if (simulation->simulator->actions.kind == SPACE_LABELS)
            step.action = (uint32_t)simulation->action[lane->slot];
        step.done = simulation->done >> lane->slot & 1;
        stops |= simulation->truncated >> lane->slot & 1;
    } else {
        const Model *model = runner->course->goals.world.model;
        step.action = model->pair_action[move.pair];
        step.done = move.eventful && model->done[move.outcome];
        stops |= move.eventful && model_action_count(model, move.next) == 0;
    }
    step.truncated = stops && !step.done;
    return step;
}

static double *copy_vector(double *out, const Space *space, const double *vectors, size_t slot) {
    if (space->kind == SPACE_LABELS)
        return out;
    return mempcpy(out, vectors + slot * space->width, space->width * sizeof *out);
}

SPECIALISED void record(Runner *runner, const Lane *lane, const Step *step, Mode mode) {
    Harvest *harvest = runner->harvest;
    if (RARELY(runner->needs_heading)) {
        RESERVE(harvest->headings, harvest->heading_capacity, harvest->heading_count + 1);
        harvest->headings[harvest->heading_count++] = (Heading){lane->trial, lane->episodes + 1};
        runner->needs_heading = false;
    }
    if (mode.simulated) {
        const Lanes *simulation = runner->simulation;
        const Simulator *simulator = simulation->simulator;
        double *out = harvest->vectors + harvest->step_count * runner->vector_width;
        out = copy_vector(out, &simulator->states, simulation->previous, lane->slot);
        out = copy_vector(out, &simulator->actions, simulation->action, lane->slot);
        copy_vector(out, &simulator->states, simulation->state, lane->slot);
    }
    harvest->steps[harvest->step_count++] = *step;
}

SPECIALISED void count(Census *census, const Lane *lane, const Step *step, Move move, Mode mode) {
    uint32_t number = mode.simulated ? census_number(census, step) : move.outcome;
    census->times[number].count++;
    census->times[number].starts += lane_steps(lane) == lane->episode_began + 1;
}

SPECIALISED void teach(Runner *runner, const Lane *lane, const Step *step, Mode mode) {
    const Lanes *simulation = runner->simulation;
    Transition transition = {
        .from = lane_state(runner, lane, step->state, mode.simulated ? simulation->previous : NULL),
        .to = lane_state(runner, lane, step->next, mode.simulated ? simulation->state : NULL),
        .choice = &lane->choice,
        .reward = step->reward,
        .done = step->done,
        .truncated = step->truncated};
    runner->course->strategy->learn(runner->agents[lane->slot], &transition);
}

// return = sum over steps of gamma^t * reward, where t counts from the start of the episode
SPECIALISED void add_reward(const Runner *runner, Lane *lane, double reward, Mode mode) {
    lane->total += mode.detailed ? lane->discount * reward : reward;
    if (mode.detailed) // subnormal numbers are slow, and would never fall to 0
        lane->discount = lane->discount > 0x1p-900 ? lane->discount * runner->gamma : 0;
}

// Returns whether the trial goes on.
SPECIALISED bool take_step(Runner *runner, const Terrain *terrain, Lane *lane, Mode mode) {
    uint32_t from = lane->state;
    Move move = mode.simulated ? simulated_move(terrain, runner->simulation, lane, mode.chooser)
                               : finite_move(terrain, lane, mode.chooser);
    lane->state = move.next;
    add_reward(runner, lane, move.reward, mode);
    if (!mode.simulated || move.pair != NONE) {
        lane->pairs += lane->pair_cells[move.pair].stamp < lane->stamp;
        lane->pair_cells[move.pair].stamp = lane->stamp;
    }
    bool placed = !mode.simulated || move.next != NONE;
    bool first =
        placed && lane_see(lane, move.next, mode.chooser == BY_LDAS ? terrain->first_pair : NULL);
    lane->countdown--;

    if (mode.detailed && runner->kind == EMIT_VISITS && placed)
        lane_visit(lane, first);
    if (mode.detailed || mode.chooser == BY_AGENT) {
        Step step = describe(runner, lane, from, move, mode);
        if (mode.detailed && runner->kind == EMIT_TRANSITIONS)
            record(runner, lane, &step, mode);
        if (mode.detailed && runner->kind == EMIT_COUNTS)
            count(runner->census, lane, &step, move, mode);
        if (mode.chooser == BY_AGENT && runner->course->strategy->learn)
            teach(runner, lane, &step, mode);
    }
    if (RARELY(move.eventful) || RARELY(lane->countdown == 0) ||
        RARELY(first && lane->states == lane->states_wanted) ||
        RARELY(mode.detailed && (lane->pairs == lane->pairs_wanted || lane->entered))) {
        Step step = describe(runner, lane, from, move, mode);
        if (!lane_attend(runner, lane, step.done || step.truncated))
            return false;
    }
    return mode.chooser != BY_AGENT || lane_ask(runner, lane);
}

// Gives the lane a new trial, or else puts the last running lane in its place.
static bool replace_trial(Runner *runner, Lane *lane) {
    lane_conclude(runner, lane);
    if (lane_launch(runner, lane))
        return true;
    runner->live_slots &= ~(1U << lane->slot);
    Lane idle = *lane;
    *lane = runner->lanes[--runner->running];
    runner->lanes[runner->running] = idle;
    return false;
}

SPECIALISED void run(Runner *runner, Mode mode) {
    const Course *course = runner->course;
    const Model *model = course->goals.world.model, *shape = course->setting.shape;
    const Terrain terrain = {.first_pair = shape ? shape->first_pair : NULL,
                             .first_outcome = mode.simulated ? NULL : model->first_outcome,
                             .edges = course->edges,
                             .reward = mode.simulated ? NULL : model->reward,
                             .target = course->goals.target};
    Lane *end = runner->lanes + runner->running;
    while (end > runner->lanes) {
        if (mode.detailed && runner->harvest->step_count == runner->step_room)
            return;
        if (mode.simulated)
            step_simulation(runner, &terrain);
        for (Lane *lane = runner->lanes; lane < end;) {
            if (RARELY(!take_step(runner, &terrain, lane, mode)) && !replace_trial(runner, lane))
                end--;
            else
                lane++;
        }
    }
}

SPECIALISED void run_chooser(Runner *runner, bool simulated, Chooser chooser) {
    if (runner->detailed)
        run(runner, (Mode){simulated, chooser, true});
    else
        run(runner, (Mode){simulated, chooser, false});
}

void runner_loop(Runner *runner) {
    if (runner->chooser == BY_LANES)
        run_chooser(runner, true, BY_LANES);
    else if (runner->simulation) // its own steps cost far more than these tests
        run(runner, (Mode){true, runner->chooser, true});
    else if (runner->chooser == BY_RAS)
        run_chooser(runner, false, BY_RAS);
    else if (runner->chooser == BY_LDAS)
        run_chooser(runner, false, BY_LDAS);
    else
        run_chooser(runner, false, BY_AGENT);
}
