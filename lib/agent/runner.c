// Setting a runner up, and handing it work.
#include "agent/lane.h"

#include "base/parallel.h"
#include "base/progress.h"

enum {
    FINITE_LANES = 12,
    LANE_BYTES = 256 << 20, // of cells, over all threads; a huge world gets fewer lanes
    LABEL_BYTES = 8,        // guesses at a field's length, to size a harvest
    NUMBER_BYTES = 20,
};

size_t runner_width(const Course *course) {
    World world = course->experiment->world;
    bool logged = course->experiment->kind == EMIT_TRANSITIONS;
    if (course->strategy->learn)
        return 1;
    if (world.simulator)
        return logged || world.simulator->processes ? 1 : MOST_LANES;
    if (logged && terrain_fits_cache(&course->terrain))
        return 1;
    size_t bytes =
        world.model->state_count * sizeof(StateCell) + world.model->pair_count * sizeof(PairCell);
    size_t lanes = MIN(FINITE_LANES, LANE_BYTES / parallel_threads() / bytes);
    if (logged)
        lanes = MIN(lanes, WAVE_STEPS / (course->goals.limits.steps + 1));
    return MAX(1, lanes);
}

static void open_lane(Runner *runner, uint32_t slot) {
    const Course *course = runner->course;
    size_t places = world_places(course->experiment->world)->count;
    Lane *lane = &runner->lanes[slot];
    lane->slot = slot;
    lane->scope = course->goals.scope;
    lane->state_cells = NEW(StateCell, places + 1); // see Edge.next
    lane->pair_cells = NEW(PairCell, course->shape.pair_count);
    if (runner->kind == EMIT_VISITS)
        lane->visit_of = NEW(uint32_t, places);
    if (runner->simulation && course->goals.limits.cover_pairs)
        lane->entered = NEW(uint32_t, places);
    if (runner->simulation)
        lane->choice.vector =
            runner->simulation->action + slot * course->setting.simulator->actions.width;
    runner->agents[slot] = course->strategy->create
                               ? course->strategy->create(course->configured, &course->setting)
                               : course->configured;
}

static size_t vector_width(const Space *space) {
    return space->kind == SPACE_LABELS ? 0 : space->width;
}

static size_t mean_length(const Labels *labels) {
    return labels->bytes.length / MAX(labels->count, 1);
}

static void size_harvest(Runner *runner) {
    const Simulator *simulator = runner->course->setting.simulator;
    const Model *shape = runner->course->setting.shape;
    if (simulator)
        runner->vector_width =
            2 * vector_width(&simulator->states) + vector_width(&simulator->actions);
    size_t row_bytes = 2 * LABEL_BYTES + NUMBER_BYTES * runner->vector_width;
    if (shape)
        row_bytes += 2 * mean_length(&shape->states) + mean_length(&shape->actions);
    runner->step_room = CHUNK_BYTES / row_bytes + 1;
}

Runner *runner_open(const Course *course, Meter *meter, size_t width) {
    const Experiment *experiment = course->experiment;
    const Simulator *simulator = experiment->world.simulator;
    Runner *runner = NEW(Runner, 1);
    runner->course = course;
    runner->meter = meter;
    runner->width = width;
    runner->chooser = course->chooser;
    runner->kind = experiment->kind;
    runner->gamma = isnan(experiment->gamma) ? 1 : experiment->gamma;
    runner->staged = !simulator && width > 1 && !terrain_fits_cache(&course->terrain);
    runner->detailed = runner->staged || runner->kind != EMIT_TRIALS || runner->gamma != 1 ||
                       experiment->limits.cover_pairs || (simulator && runner->chooser != BY_LANES);
    runner->may_sprint = (runner->chooser == BY_CHANCE || runner->chooser == BY_SMALL_DECK) &&
                         !experiment->limits.cover && !course->goals.patience;
    runner->beat_steps = simulator && simulator->processes ? 1 << 12 : 1 << 16;
    size_harvest(runner);
    if (runner->kind == EMIT_COUNTS)
        runner->census = census_open(experiment->world.model);
    if (runner->kind == EMIT_TRANSITIONS && width > 1)
        runner->wave = wave_new();
    if (experiment->starts->each)
        runner->scope_scratch = NEW(uint32_t, course->shape.state_count);
    if (simulator)
        runner->simulation = lanes_open(simulator, width);
    for (uint32_t slot = 0; slot < width; slot++)
        open_lane(runner, slot);
    return runner;
}

void runner_close(Runner *runner) {
    const Strategy *strategy = runner->course->strategy;
    for (Lane *lane = runner->lanes; lane < runner->lanes + MOST_LANES && lane->state_cells;
         lane++) {
        if (strategy->create)
            (strategy->destroy ? strategy->destroy : free)(runner->agents[lane->slot]);
        free(lane->state_cells);
        free(lane->pair_cells);
        free(lane->visit_of);
        free(lane->visits);
        free(lane->entered);
        if (lane->owns_scope)
            scope_free(&lane->scope);
    }
    if (runner->simulation)
        lanes_close(runner->simulation);
    if (runner->census)
        census_close(runner->census);
    wave_free(&runner->wave);
    free(runner->scope_scratch);
    free(runner);
}

void runner_assign(Runner *runner, uint64_t first, uint64_t end) {
    runner->next_trial = first;
    runner->end_trial = end;
}

// Steps are the better measure when their total is known, or when there is only one trial.
void runner_meter(Runner *runner) {
    Meter *meter = runner->meter;
    const Limits *limits = &runner->course->goals.limits;
    meter->steps += runner->steps_unmetered;
    meter->trials += runner->trials_unmetered;
    double steps = (double)atomic_load(&meter->steps), trials = (double)atomic_load(&meter->trials);
    double trial_count = (double)meter->trial_count;
    runner->steps_unmetered = runner->trials_unmetered = 0;
    const char *task = runner->course->name;
    if (!limits->episodes && !limits_have_goal(limits))
        progress_report((Progress){task, "steps", steps, trial_count * (double)limits->steps, 0});
    else if (trial_count == 1)
        progress_report((Progress){task, "steps", steps, 0, 0});
    else
        progress_report((Progress){task, "trials", trials, trial_count, 0});
}

static void empty_harvest(const Runner *runner, Harvest *harvest) {
    harvest->step_count = harvest->visit_count = 0;
    harvest->first_trial = runner->next_trial;
    if (runner->kind == EMIT_TRIALS || runner->kind == EMIT_VISITS) {
        harvest->result_count = runner->end_trial - runner->next_trial;
        RESERVE(harvest->results, harvest->result_capacity, harvest->result_count);
    } else if (runner->kind == EMIT_TRANSITIONS && !harvest->steps) {
        RESIZE(harvest->steps, runner->step_room);
        RESIZE(harvest->vectors, runner->step_room * runner->vector_width);
    }
}

bool runner_run(Runner *runner, Harvest *harvest) {
    empty_harvest(runner, harvest);
    bool more = false;
    if (runner->kind == EMIT_TRANSITIONS && runner->width > 1)
        more = wave_deliver(runner, harvest);
    else
        runner_loop(runner, harvest, runner->step_room);
    runner_meter(runner);
    return more || runner->running > 0;
}

Shortfall runner_shortfall(const Runner *runner) {
    return runner->shortfall;
}

Census *runner_census(Runner *runner) {
    return runner->census;
}

void *runner_agent(Runner *runner) {
    return runner->agents[0];
}

void harvest_free(Harvest *harvest) {
    free(harvest->steps);
    free(harvest->vectors);
    free(harvest->results);
    free(harvest->visits);
}
