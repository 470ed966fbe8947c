#include "plan/schedule.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/progress.h"

#include <float.h>

enum { SLICE_STATES = 2048 };

Schedule schedule_new(const Mdp *mdp, Span span) {
    size_t layers = span.every_step ? span.steps : 1;
    if ((double)layers * mdp->state_count * (sizeof(double) + sizeof(uint32_t)) >
        (double)memory_limit())
        fail("values for %zu steps in each of %u states would not fit in memory: lower --horizon",
             layers, mdp_first_relay(mdp));
    return (Schedule){.layers = layers,
                      .limited = true,
                      .state_count = mdp->state_count,
                      .value = NEW(double, (layers + 1) * mdp->state_count)};
}

void schedule_free(Schedule *schedule) {
    free(schedule->value);
    free(schedule->pair);
}

double *schedule_make_room(Schedule *schedule, uint64_t step) {
    if (schedule->layers > 1 || !schedule->limited)
        return schedule_values(schedule, step);
    memcpy(schedule_values(schedule, 1), schedule->value, schedule->state_count * sizeof(double));
    return schedule->value;
}

void settle_relays(const Mdp *mdp, double *value) {
    Bellman bellman = mdp_bellman(mdp, 1);
    for (uint32_t s = mdp_first_relay(mdp); s < mdp->state_count; s++)
        value[s] = backup_state(&bellman, s, value).value;
}

double rounding_over(uint64_t steps, double gamma, double scale) {
    if (!isfinite(scale))
        fail("the values are too large for double precision: scale the rewards down");
    return 2 * DBL_EPSILON * scale * fmin((double)steps, 1 / (1 - gamma));
}

// One step of backward induction. Ties go to the pair with the fewest steps expected after it.
typedef struct {
    const Mdp *mdp;
    double gamma;
    const double *ahead;
    double *value;
    uint32_t *pair;
    double *steps_ahead, *steps;
} Stage;

static void back_up_slice(void *context, size_t slice, size_t worker) {
    (void)worker;
    const Stage *stage = context;
    const Mdp *mdp = stage->mdp;
    Bellman bellman = mdp_bellman(mdp, stage->gamma);
    uint32_t end = MIN((slice + 1) * SLICE_STATES, mdp_first_relay(mdp));
    for (uint32_t s = slice * SLICE_STATES; s < end; s++) {
        Best best = {0, NONE};
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++) {
            double q = backup_pair(&bellman, p, stage->ahead), slack = 4 * DBL_EPSILON * fabs(q);
            if (best.pair == NONE || q - slack > best.value ||
                (q + slack >= best.value &&
                 expected_next(&bellman, p, stage->steps_ahead) <
                     expected_next(&bellman, best.pair, stage->steps_ahead)))
                best = (Best){q, p};
        }
        stage->value[s] = best.value;
        stage->pair[s] = best.pair;
        stage->steps[s] =
            best.pair == NONE ? 0 : 1 + expected_next(&bellman, best.pair, stage->steps_ahead);
    }
}

static double largest_size(const double *value, uint32_t count, double largest) {
    for (uint32_t s = 0; s < count; s++)
        largest = MAX(largest, fabs(value[s]));
    return largest;
}

Schedule schedule_best(const Mdp *mdp, Span span) {
    uint32_t count = mdp->state_count;
    if (span.steps == 0) {
        Plan plan = plan_solve(mdp, span.gamma);
        return (Schedule){1, false, count, plan.value, plan.pair, plan.error};
    }
    Schedule schedule = schedule_new(mdp, span);
    schedule.pair = NEW(uint32_t, schedule.layers * count);
    Stage stage = {mdp, span.gamma, .steps_ahead = NEW(double, count), .steps = NEW(double, count)};
    for (uint32_t s = 0; s < mdp->state_count; s++)
        stage.steps_ahead[s] = 1;
    double scale = 0;
    for (uint64_t step = span.steps; step-- > 0;) {
        stage.value = schedule_make_room(&schedule, step);
        stage.ahead = stage.value + count;
        stage.pair = schedule.pair + (stage.value - schedule.value);
        parallel_for((count + SLICE_STATES - 1) / SLICE_STATES, back_up_slice, &stage);
        settle_relays(mdp, stage.value);
        settle_relays(mdp, stage.steps);
        memcpy(stage.steps_ahead, stage.steps, count * sizeof(double));
        scale = largest_size(stage.value, count, scale);
        if (count > SLICE_STATES || step % 1024 == 0)
            progress_report(
                (Progress){"solving", "steps", (double)(span.steps - step), (double)span.steps, 0});
        // Once the values stand still, and ties have had time to settle, more steps change nothing.
        if (schedule.layers == 1 && span.steps - step > count &&
            memcmp(stage.value, stage.ahead, count * sizeof(double)) == 0)
            break;
    }
    schedule.error = rounding_over(span.steps, span.gamma, scale);
    free(stage.steps_ahead);
    free(stage.steps);
    return schedule;
}
