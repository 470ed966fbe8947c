// Each iteration regresses  reward + gamma max_a Q(next state, a)  on the state and the action.
#include "fit/vector/iteration.h"

#include "base/error.h"
#include "base/progress.h"
#include "fit/vector/successors.h"
#include "fit/vector/training.h"

#include <float.h>

// Left to itself, a fit stops with at most this share of its largest value still to come.
#define TOLERANCE 1e-4

enum { MOST_ROUGH_ITERATIONS = 24 };
enum { MOST_ITERATIONS = (1 << 17) - 1, MOST_UNDISCOUNTED_ITERATIONS = (1 << 12) - 1 };

typedef struct {
    const Samples *log;
    Spec spec;
    const FitOptions *options;
    const QFunction *followed;

    QFunction *q;
    Training training;
    Successors *successors;
    Decision *decisions; // the followed policy's, per next state; null when optimising
    float *values;       // per next state
    float least_unknown; // a floor under the value of a state of which nothing is known

    uint64_t done, planned; // iterations
    float worst, largest,
        residual; // of the targets: the least, the largest in size, the most moved
} Iteration;

static void follow(Iteration *it, uint64_t step) {
    size_t count = it->training.next_count, width = it->q->state_names.count;
    double *states = NEW(double, count *width);
    for (size_t i = 0; i < count; i++)
        memcpy(states + i * width, it->log->next + it->training.next_row[i] * width,
               width * sizeof *states);
    q_follow(it->followed, it->q, step, states, count, RESIZE(it->decisions, count));
    free(states);
}

// An unknown state is worth the worst target. Where steps cost, that makes the worst target worse
// still, and only a discount would stop it. So without one, the costliest episode is the limit.
static float least_unknown(const Samples *log, double gamma, double unit) {
    if (gamma < 1)
        return -INFINITY;
    double *costs = NEW(double, log->episode_count), least = 0;
    for (size_t row = 0; row < log->count; row++) {
        costs[log->episode[row]] += MIN(log->reward[row], 0) / unit;
        least = MIN(least, costs[log->episode[row]]);
    }
    free(costs);
    return (float)least;
}

static _Noreturn void fail_diverged(const Iteration *it, const char *advice) {
    fail("%s: the fit diverges: values reach %.3g after %ju iterations; %s", it->log->name,
         it->largest * it->q->unit, (uintmax_t)it->done, advice);
}

static void set_targets(Iteration *it) {
    Training *training = &it->training;
    double gamma = it->options->gamma;
    float unknown = MAX(it->worst, it->least_unknown), worst = INFINITY, best = -INFINITY,
          residual = 0;
    for (size_t i = 0; i < training->count; i++) {
        float value = training->successor[i] == NONE ? 0 : it->values[training->successor[i]];
        float target = (float)(training->rewards[i] + gamma * (isnan(value) ? unknown : value));
        target = fabsf(target) < 1e-30F ? 0 : target; // arithmetic near underflow is very slow
        worst = MIN(worst, target);
        best = MAX(best, target);
        residual = MAX(residual, fabsf(target - training->targets[i]));
        training->targets[i] = target;
    }
    for (size_t m = 0; m < q_models_per_stage(it->q); m++) {
        training->examples[m].least = worst;
        training->examples[m].most = best;
    }
    float largest = MAX(best, -worst);
    it->worst = worst;
    it->largest = largest;
    it->residual = residual;
    // A reward is under 2 units, so no return is larger than `possible`.
    double possible = 2 * MIN((double)it->done + 1, 1 / (1 - gamma));
    if (largest > 2 * possible)
        fail_diverged(it, "no run of these rewards is worth that: try another regressor");
    if (!isfinite(largest * it->q->unit))
        fail_diverged(it, "scale the rewards down");
}

// Fits every model of a stage anew, starting from those of `previous_stage` if there are any.
static void fit_stage(Iteration *it, size_t stage, size_t previous_stage) {
    QFunction *q = it->q;
    size_t count = q_models_per_stage(q);
    if (!q->regressor->refit_is_exact)
        successors_forget(it->successors);
    for (size_t m = 0; m < count; m++) {
        if (it->training.examples[m].count == 0)
            continue;
        void **model = &q->models[stage * count + m];
        if (*model && !q->regressor->starts_from_previous) {
            q->regressor->release(*model);
            *model = NULL;
        }
        void *fitted = q->regressor->fit(it->spec, &it->training.examples[m],
                                         q->models[previous_stage * count + m],
                                         random_stream(it->options->seed, it->done));
        if (*model)
            q->regressor->release(*model);
        *model = fitted;
    }
}

// One iteration, for the stage at which `step` steps have been taken.
static void iterate(Iteration *it, uint64_t step, Valuing valuing) {
    QFunction *q = it->q;
    valuing = q->regressor->refit ? valuing : VALUE_ONCE;
    if (it->done > 0) {
        if (it->followed && (!it->decisions || it->followed->stage_count > 1))
            follow(it, step + 1);
        // Where a fit depends on the inputs alone, every stage has its terms in the same places.
        bool reused = valuing == VALUE_ONCE && q->regressor->refit_is_exact;
        successors_values(it->successors, step + 1, it->decisions, reused ? VALUE_AGAIN : valuing,
                          it->values);
    }
    set_targets(it);
    if (valuing == VALUE_ONCE)
        fit_stage(it, step, MIN(step + 1, q->stage_count - 1));
    for (size_t m = 0; valuing != VALUE_ONCE && m < q_models_per_stage(q); m++)
        if (q->models[m])
            q->regressor->refit(q->models[m], &it->training.examples[m]);
    it->done++;
    progress_report((Progress){"fitting", "iterations", (double)it->done, (double)it->planned,
                               it->residual * q->unit});
}

// What is still to come is at most residual gamma / (1 - gamma), as far as floats can show.
static bool has_settled(const Iteration *it) {
    return it->residual <= it->largest * MAX(TOLERANCE * (1 - it->options->gamma), 2 * FLT_EPSILON);
}

// Modified policy iteration: the best choices change slowly, so only the last of these iterations
// need look for them.
static void refit_a_while(Iteration *it, uint64_t end) {
    end = MIN(end, it->done + MIN(it->done / 4 + 1, MOST_ROUGH_ITERATIONS));
    while (it->done + 1 < end)
        iterate(it, 0, VALUE_ROUGH);
    iterate(it, 0, VALUE_AGAIN);
}

// Fits afresh at iterations 1, 2, 4, 8... and only refits between them. With its structure held
// still an averager is a contraction, so it settles, and the rest of that stretch is skipped.
static void iterate_until_settled(Iteration *it) {
    double gamma = it->options->gamma;
    double needed = gamma < 1 ? MAX(ceil(log(TOLERANCE) / log(gamma)), 1) : INFINITY;
    it->planned = (uint64_t)MIN(needed, gamma < 1 ? MOST_ITERATIONS : MOST_UNDISCOUNTED_ITERATIONS);
    // Where every row is done the targets never change, and only further training could help.
    if (it->training.next_count == 0 && !it->q->regressor->starts_from_previous)
        needed = (double)(it->planned = 1);
    bool exact = it->q->regressor->refit_is_exact;
    float largest_before = 0;
    for (uint64_t stretch = 1; stretch <= it->planned; stretch *= 2) {
        uint64_t end = MIN(2 * stretch - 1, it->planned);
        largest_before = it->largest;
        iterate(it, 0, stretch == 1 || !exact ? VALUE_ONCE : VALUE_AGAIN);
        while (it->done < end && !has_settled(it))
            refit_a_while(it, end);
        if (has_settled(it) && (exact || end == it->planned))
            return;
        it->done = end;
    }
    if (needed > (double)it->planned && it->largest > 1.1 * largest_before)
        fail_diverged(it, "they still grow, so lower --gamma, or give --horizon or --iterations");
}

static void adopt_candidates(QFunction *q, const QFunction *followed) {
    free(q->candidates);
    q->choice_count = followed->choice_count;
    q->candidates = COPY(followed->candidates, q->choice_count * q->action_names.count);
}

// About how many standard errors too high the best of that many estimates is, up to 2.
static double luck_of_best(size_t choices) {
    return MIN(log2((double)choices) / 2, 2);
}

QFunction *fitted_iteration(const Task *task) {
    const Samples *log = task->log;
    const FitOptions *options = task->options;
    const QFunction *followed = task->followed;
    Iteration it = {log, task->spec, options, followed,
                    .q = q_for_log(log, task->spec, MAX(options->horizon, 1))};
    if (followed && followed->candidates)
        adopt_candidates(it.q, followed);
    it.training = training_of_log(log, it.q);
    for (size_t m = 0; m < q_models_per_stage(it.q); m++)
        it.training.examples[m].caution =
            followed ? 0 : (float)(options->caution * luck_of_best(it.q->choice_count));
    it.successors = successors_open(it.q, it.training.next_states, it.training.next_count);
    it.values = NEW(float, it.training.next_count);
    it.least_unknown = least_unknown(log, options->gamma, it.q->unit);
    it.planned = options->horizon ? options->horizon : options->iterations;
    if (options->horizon)
        while (it.done < it.planned)
            iterate(&it, it.planned - 1 - it.done, VALUE_ONCE);
    else if (options->iterations)
        while (it.done < it.planned)
            iterate(&it, 0,
                    it.done == 0 || !it.q->regressor->refit_is_exact ? VALUE_ONCE : VALUE_AGAIN);
    else
        iterate_until_settled(&it);
    successors_close(it.successors);
    training_free(&it.training);
    free(it.decisions);
    free(it.values);
    return it.q;
}
