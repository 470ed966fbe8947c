#include "fit/vector/correction.h"

#include "fit/vector/candidates.h"
#include "fit/vector/folds.h"
#include "fit/vector/iteration.h"

typedef struct {
    const Task *task;
    Correction kind;
    uint32_t *logged; // each row's action, as a choice of the policy, or NONE
    uint64_t steps;   // 0 if there is no last one
} Corrector;

// It needs a V everywhere. It also needs a discount or a last step, since a policy that dawdles
// for ever is true to its V at every step, and never earns it.
bool can_correct(const Task *task) {
    const FitOptions *options = task->options;
    return !regressor_of(task->spec)->has_gaps &&
           !(task->followed && task->followed->regressor->has_gaps) &&
           (options->gamma < 1 || options->horizon || options->iterations);
}

static Samples rows_that_agree(const Corrector *corrector, const Decision *decisions) {
    const Samples *log = corrector->task->log;
    double *weights = NEW(double, log->count);
    for (size_t row = 0; row < log->count; row++)
        weights[row] = decisions[row].choice == corrector->logged[row] ? log->weight[row] : 0;
    Samples rows = part_of(log, weights);
    free(weights);
    return rows;
}

static void add_future(Samples *rows, double gamma, const QFunction *q, uint64_t step) {
    Decision *decisions = NEW(Decision, rows->count);
    q_decide(q, step, rows->next, rows->count, decisions);
    for (size_t row = 0; row < rows->count; row++)
        rows->reward[row] += rows->done[row] ? 0 : gamma * decisions[row].value;
    free(decisions);
}

// `decisions` are for the whole log, and `rows` are those that agree with them.
static void subtract_v(Samples *rows, const Corrector *corrector, const Decision *decisions) {
    for (size_t row = 0, kept = 0; kept < rows->count; row++)
        if (decisions[row].choice == corrector->logged[row])
            rows->reward[kept++] -= decisions[row].value;
}

// For actions that are vectors.
static void subtract_q(Samples *rows, const QFunction *q, uint64_t step) {
    size_t dimension = q_dimension(q);
    float *inputs = NEW(float, rows->count *dimension), *predictions = NEW(float, rows->count);
    for (size_t row = 0; row < rows->count; row++)
        q_scale_row(q, rows, row, inputs + row * dimension);
    regressor_predict(q->regressor, q_model(q, step, 0), inputs, rows->count, predictions);
    for (size_t row = 0; row < rows->count; row++)
        rows->reward[row] -= predictions[row] * q->unit;
    free(inputs);
    free(predictions);
}

// Values the rows as a chain, with no choice of action and no last step.
static QFunction *fit_chain(const Task *task, Samples rows) {
    rows.action_names = (Labels){0};
    rows.action_labels = labels_numbered(0, 1);
    rows.action_vector = NULL;
    rows.action = NEW(uint32_t, rows.count);
    FitOptions options = {.gamma = task->options->gamma, .seed = task->options->seed};
    QFunction *q = fitted_iteration(&(Task){&rows, &options, task->spec, NULL});
    labels_free(&rows.action_labels);
    free(rows.action);
    return q;
}

// `later` is D at the next step, or null if that is past the last or there is no last.
static QFunction *fit_step(const Corrector *corrector, uint64_t step, const QFunction *later) {
    const Task *task = corrector->task;
    Decision *decisions = NEW(Decision, task->log->count);
    q_decide(task->followed, step, task->log->state, task->log->count, decisions);
    Samples rows = rows_that_agree(corrector, decisions);
    if (corrector->kind == CORRECTION_GENEROUS)
        subtract_q(&rows, task->followed, step);
    else
        subtract_v(&rows, corrector, decisions);
    free(decisions);
    if (later || !corrector->steps)
        add_future(&rows, task->options->gamma, task->followed, step + 1);
    if (later)
        add_future(&rows, task->options->gamma, later, 0);
    if (corrector->steps)
        memset(rows.done, true, rows.count * sizeof *rows.done);
    QFunction *d = rows.count ? fit_chain(task, rows) : NULL;
    part_free(&rows);
    return d;
}

// The caller frees them.
static uint32_t *logged_choices(const Samples *log, const QFunction *policy) {
    if (policy->candidates)
        return match_candidates(log, policy->candidates, policy->choice_count);
    uint32_t *choices = NEW(uint32_t, log->count);
    for (size_t row = 0; row < log->count; row++)
        choices[row] =
            labels_find(&policy->action_labels, labels_text(&log->action_labels, log->action[row]));
    return choices;
}

QFunction *fit_correction(const Task *task, Correction kind) {
    Corrector corrector = {task, kind, logged_choices(task->log, task->followed),
                           MAX(task->options->horizon, task->options->iterations)};
    QFunction *d = NULL;
    for (uint64_t step = MAX(corrector.steps, 1); step--;) {
        QFunction *later = d;
        d = fit_step(&corrector, step, later);
        q_free(later);
        if (!d)
            break;
    }
    free(corrector.logged);
    return d;
}
