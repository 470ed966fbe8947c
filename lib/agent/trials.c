// Shares trials among threads, and writes their rows in order, in bounded memory.
#include "agent/printer.h"

#include "base/parallel.h"

#include <inttypes.h>

enum {
    LEAST_BATCHES = 32,     // so that no thread is left long with the last one
    MOST_BATCH_ROWS = 8192, // of trials or visits
    HELD_BYTES = 32 << 20,  // of a batch's transitions, while earlier batches are still running
    MANY_VECTORS = 1 << 18, // rows that fill as much
    MANY_LABELS = 1 << 21,
    SMALL_CHUNK = 16 << 10, // too few bytes to compress on their own
};

typedef struct {
    Runner *runner; // opened when first needed
    atomic_bool busy;
} Berth;

typedef struct {
    const Course *course;
    const Printer *printer;
    Writer *writer;
    Meter meter;
    uint64_t next_trial, end_trial, batch_size;
    size_t width;
    Berth *berths;
    size_t berth_count;
} Schedule;

typedef struct {
    uint64_t first_trial, end_trial;
    Berth *berth; // while it has trials to run
    Harvest harvest;
    Chunk *chunks;
    size_t chunk_count, chunk_capacity;
} Job;

// The first that is free, so that no more runners are opened than ever work at once.
static Berth *take_berth(Schedule *schedule, uint64_t first_trial, uint64_t end_trial) {
    size_t i = 0;
    while (atomic_exchange(&schedule->berths[i].busy, true))
        i = (i + 1) % schedule->berth_count;
    Berth *berth = &schedule->berths[i];
    if (!berth->runner)
        berth->runner = runner_open(schedule->course, &schedule->meter, schedule->width);
    runner_assign(berth->runner, first_trial, end_trial);
    return berth;
}

// Turns the harvest into another chunk, and returns its size.
static size_t pack_harvest(const Schedule *schedule, Job *job) {
    if (job->chunk_count == job->chunk_capacity) {
        RESIZE(job->chunks, ++job->chunk_capacity);
        job->chunks[job->chunk_count] = (Chunk){0};
    }
    Chunk *chunk = &job->chunks[job->chunk_count++];
    print_harvest(schedule->printer, schedule->course, &job->harvest, &chunk->rows);
    if (chunk->rows.length >= SMALL_CHUNK)
        writer_pack(schedule->writer, chunk);
    return chunk->rows.length;
}

static void write_chunks(void *context, void *opaque) {
    const Schedule *schedule = context;
    Job *job = opaque;
    for (Chunk *chunk = job->chunks; chunk < job->chunks + job->chunk_count; chunk++) {
        if (chunk->rows.length >= SMALL_CHUNK) {
            writer_append(schedule->writer, chunk);
        } else {
            buffer_append(writer_row(schedule->writer), buffer_text(&chunk->rows));
            chunk->rows.length = 0;
        }
    }
    job->chunk_count = 0;
}

static void release_job(void *opaque) {
    Job *job = opaque;
    harvest_free(&job->harvest);
    for (size_t i = 0; i < job->chunk_capacity; i++)
        chunk_free(&job->chunks[i]);
    free(job->chunks);
}

// In batches: each job runs a range of trials.

static bool fetch_batch(void *context, void *opaque) {
    Schedule *schedule = context;
    Job *job = opaque;
    job->first_trial = schedule->next_trial;
    schedule->next_trial += MIN(schedule->batch_size, schedule->end_trial - schedule->next_trial);
    job->end_trial = schedule->next_trial;
    return job->first_trial < job->end_trial;
}

static void advance_batch(const Schedule *schedule, Job *job, size_t most_bytes) {
    bool more = true;
    for (size_t bytes = 0; more && bytes < most_bytes; bytes += pack_harvest(schedule, job))
        more = runner_run(job->berth->runner, &job->harvest);
    if (!more) {
        job->berth->busy = false;
        job->berth = NULL;
    }
}

static void work_batch(void *context, void *opaque) {
    Job *job = opaque;
    job->berth = take_berth(context, job->first_trial, job->end_trial);
    advance_batch(context, job, HELD_BYTES);
}

static void finish_batch(void *context, void *opaque) {
    Job *job = opaque;
    write_chunks(context, job);
    while (job->berth) {
        advance_batch(context, job, 1);
        write_chunks(context, job);
    }
}

// In relay: one runner takes every step, and each job formats and compresses a stretch of them.

static bool fetch_stretch(void *context, void *opaque) {
    Schedule *schedule = context;
    Job *job = opaque;
    runner_run(schedule->berths[0].runner, &job->harvest);
    return job->harvest.step_count > 0;
}

static void work_stretch(void *context, void *job) {
    pack_harvest(context, job);
}

// A relay suits steps that cost much less than their rows, and trials too long for a batch to hold.
static bool suits_relay(const Schedule *schedule) {
    const Course *course = schedule->course;
    const Simulator *simulator = course->setting.simulator;
    if (course->experiment->kind != EMIT_TRANSITIONS)
        return false;
    if (schedule->meter.trial_count == 1)
        return true;
    const Limits *limits = &course->goals.limits;
    uint64_t steps = limits->steps ? limits->steps : limits->episodes;
    if (!simulator)
        return (!course->strategy->learn && terrain_fits_cache(&course->terrain)) ||
               steps >= MANY_LABELS;
    return !simulator->processes && course->strategy->choose_lanes && steps >= MANY_VECTORS;
}

static void size_batches(Schedule *schedule) {
    const Course *course = schedule->course;
    uint64_t trials = schedule->meter.trial_count, threads = parallel_threads();
    uint64_t steps = course->goals.limits.steps, rows = 1;
    if (course->experiment->kind == EMIT_TRANSITIONS)
        rows = steps ? steps / 16 + 1 : 32;
    if (course->experiment->kind == EMIT_VISITS)
        rows =
            MIN(world_places(course->experiment->world)->count, steps ? steps : UINT64_MAX) / 16 +
            1;
    schedule->width = MIN(runner_width(course), (trials + threads - 1) / threads);
    uint64_t size = MIN(trials / MAX(LEAST_BATCHES, 4 * threads), MOST_BATCH_ROWS / rows);
    schedule->batch_size = MAX(size - size % schedule->width, schedule->width);
}

static void write_totals(Schedule *schedule) {
    Runner *first = schedule->berths[0].runner;
    if (schedule->course->experiment->kind == EMIT_POLICY)
        print_policy(schedule->course, runner_agent(first), schedule->writer);
    if (schedule->course->experiment->kind != EMIT_COUNTS)
        return;
    for (size_t i = 1; i < schedule->berth_count; i++)
        if (schedule->berths[i].runner)
            census_merge(runner_census(first), runner_census(schedule->berths[i].runner));
    print_counts(schedule->printer, runner_census(first), schedule->writer);
}

static void close_runners(Schedule *schedule) {
    Shortfall all = {0};
    for (Berth *berth = schedule->berths; berth < schedule->berths + schedule->berth_count;
         berth++) {
        if (!berth->runner)
            continue;
        all.impatient += runner_shortfall(berth->runner).impatient;
        all.trapped += runner_shortfall(berth->runner).trapped;
        runner_close(berth->runner);
    }
    const Course *course = schedule->course;
    uint64_t trials = schedule->meter.trial_count;
    if (all.impatient)
        note("%s: %" PRIu64 " of %" PRIu64 " trials gave up after %" PRIu64
             " steps without progress; --steps sets another limit",
             course->name, all.impatient, trials, course->goals.patience);
    if (all.trapped)
        note("%s: %" PRIu64 " of %" PRIu64 " trials stopped in an episode that could never end",
             course->name, all.trapped, trials);
}

static uint64_t trials_per_round(const Experiment *experiment) {
    return experiment->starts->each ? experiment->starts->count : 1;
}

static void run_course(const Course *course, const Printer *printer, Writer *writer) {
    const Experiment *experiment = course->experiment;
    uint64_t round = trials_per_round(experiment);
    Schedule schedule = {.course = course,
                         .printer = printer,
                         .writer = writer,
                         .next_trial = (experiment->first_trial - 1) * round + 1,
                         .end_trial = experiment->last_trial * round + 1,
                         .berth_count = 2 * parallel_threads()};
    schedule.meter.trial_count = schedule.end_trial - schedule.next_trial;
    schedule.berths = NEW(Berth, schedule.berth_count);
    size_batches(&schedule);
    Stages stages = {&schedule, sizeof(Job), fetch_batch, work_batch, finish_batch, release_job};
    if (suits_relay(&schedule)) {
        schedule.width = 1;
        take_berth(&schedule, schedule.next_trial, schedule.end_trial);
        stages = (Stages){&schedule,    sizeof(Job),  fetch_stretch,
                          work_stretch, write_chunks, release_job};
    }
    parallel_stages(&stages);
    write_totals(&schedule);
    close_runners(&schedule);
    free(schedule.berths);
}

static void check_experiment(const Experiment *experiment, size_t course_count) {
    const Simulator *simulator = experiment->world.simulator;
    TrialKind kind = experiment->kind;
    uint64_t round = trials_per_round(experiment);
    if (course_count > 1 && kind != EMIT_TRIALS && kind != EMIT_VISITS)
        fail_usage("only --emit trials and --emit visits take several strategies");
    if (experiment->last_trial >= INT64_MAX / round)
        fail_usage("--trials: too many for %" PRIu64 " starts", round);
    if (kind == EMIT_POLICY && (experiment->first_trial != experiment->last_trial || round > 1))
        fail_usage("--emit policy writes what one trial learned; --trials K-K picks trial K");
    if (kind == EMIT_COUNTS && simulator && !simulator->shape)
        fail_usage("--emit counts needs labelled states and actions, and %s has vectors",
                   simulator->name);
    if (kind == EMIT_VISITS && simulator && simulator->regions.count == 0)
        fail_usage("--emit visits needs labelled states or regions, and %s has neither",
                   simulator->name);
}

void experiment_run(const Experiment *experiment, Writer *writer) {
    size_t count = experiment->strategy_count + (experiment->policy != NULL);
    check_experiment(experiment, count);
    Course **courses = NEW(Course *, count);
    for (size_t i = 0; i < count; i++)
        courses[i] = course_open(experiment, i);
    Printer printer = printer_open(experiment, writer);
    for (size_t i = 0; i < count; i++) {
        run_course(courses[i], &printer, writer);
        course_close(courses[i]);
    }
    printer_close(&printer);
    free(courses);
}
