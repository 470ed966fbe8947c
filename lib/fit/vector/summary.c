// fitq --emit summary, for vectors.
#include "fit/apply.h"
#include "fit/figures.h"
#include "fit/vector/folds.h"
#include "fit/vector/iteration.h"
#include "fit/vector/vector.h"

typedef struct {
    Task task;
    VectorStarts starts;
    bool starts_given; // or else they are the log's, and each fold uses its own if it has any
    size_t rows;       // of the summary
    uint8_t *fold_of;
    double least, most; // of any return that the log's rewards could add up to
} Study;

// Over the starts of which something is known; NaN if there are none.
static double mean_value(const VectorStarts *starts, const Decision *decisions) {
    double sum = 0, weight = 0;
    for (size_t i = 0; i < starts->count; i++)
        if (!isnan(decisions[i].value)) {
            sum += starts->weights[i] * decisions[i].value;
            weight += starts->weights[i];
        }
    return sum / weight;
}

// The caller frees them.
static Decision *assess(const QFunction *followed, const QFunction *q, const double *states,
                        size_t count) {
    Decision *decisions = NEW(Decision, count);
    q_assess(followed, q, 0, states, count, decisions);
    return decisions;
}

// Fits the task, and fills in [row * stride] with its value from each row's start. The rewards
// have been shaped by `guess`, unless that is null.
static void value_task(const Study *study, const Task *task, const QFunction *guess, double *values,
                       size_t stride) {
    QFunction *q = fitted_iteration(task);
    VectorStarts own = study->starts_given ? (VectorStarts){0} : logged_starts(task->log);
    const VectorStarts *starts = own.count ? &own : &study->starts;
    Decision *decisions = assess(task->followed, q, starts->states, starts->count);
    Decision *guessed = guess ? assess(NULL, guess, starts->states, starts->count) : NULL;
    for (size_t i = 0; guessed && i < starts->count; i++)
        decisions[i].value += guessed[i].value;
    for (size_t row = 0; row < study->rows; row++)
        values[row * stride] =
            task->options->each_start ? decisions[row].value : mean_value(starts, decisions);
    free(guessed);
    free(decisions);
    vector_starts_free(&own);
    q_free(q);
}

// Caution is for choosing, so the policy is then valued without it.
static void value_fitted(const Study *study, double *values) {
    Task task = study->task;
    bool cautious =
        !task.followed && regressor_of(task.spec)->cautious && task.options->caution > 0;
    if (cautious)
        task.followed = fitted_iteration(&task);
    value_task(study, &task, NULL, values, 1);
    if (cautious)
        q_free(task.followed);
}

// A fifth of a log is smoothed coarsely, which blurs a good policy into a worse one. With rewards
// of r + γ V(s') - V(s), every value falls by exactly V(s), whatever V is, so only the error of the
// other folds' V is left to be smoothed. That takes an endless discounted sum, and a V everywhere:
// a gap would be charged the worst shaped reward for ever.
static bool shape_rewards(Samples *log, const QFunction *guess, const FitOptions *options) {
    if (options->horizon || options->iterations || options->gamma == 1 ||
        guess->regressor->has_gaps)
        return false;
    Decision *here = assess(NULL, guess, log->state, log->count);
    Decision *next = assess(NULL, guess, log->next, log->count);
    for (size_t row = 0; row < log->count; row++)
        log->reward[row] -=
            here[row].value - (log->done[row] ? 0 : options->gamma * next[row].value);
    free(here);
    free(next);
    return true;
}

// Evaluates on one fold the policy that the others give.
static void value_held_out(const Study *study, size_t fold, double *values) {
    Task task = study->task;
    QFunction *fitted = NULL;
    if (!task.followed) {
        Samples others = part_of(task.log, study->fold_of, fold, false);
        task.followed = fitted = fitted_iteration(&(Task){&others, task.options, task.spec, NULL});
        part_free(&others);
    }
    Samples held_out = part_of(task.log, study->fold_of, fold, true);
    task.log = &held_out;
    bool shaped = fitted && shape_rewards(&held_out, fitted, task.options);
    value_task(study, &task, shaped ? fitted : NULL, values + fold, FIT_FOLDS);
    part_free(&held_out);
    q_free(fitted);
}

// The reward of a step that is done comes once at most, and any other may come for ever.
static void bound_returns(Study *study) {
    const Samples *log = study->task.log;
    double least[2] = {0}, most[2] = {0}, steps = 1 / (1 - study->task.options->gamma);
    for (size_t row = 0; row < log->count; row++) {
        least[log->done[row]] = MIN(least[log->done[row]], log->reward[row]);
        most[log->done[row]] = MAX(most[log->done[row]], log->reward[row]);
    }
    study->least = least[true] + (least[false] < 0 ? least[false] * steps : 0);
    study->most = most[true] + (most[false] > 0 ? most[false] * steps : 0);
}

static Study study_of(const Samples *log, const FitOptions *options) {
    Study study = {task_of(log, options),
                   vector_starts(&log->state_names, options->world.from, options->world.start),
                   .fold_of = deal_folds(log)};
    study.starts_given = study.starts.count > 0;
    if (options->each_start && !study.starts_given)
        fail_usage("--each-start: the states of %s are vectors, so list them with --start FILE",
                   log->name);
    if (!study.starts_given)
        study.starts = logged_starts(log);
    if (study.starts.count == 0)
        fail("%s: the log does not show where episodes begin: give --from or --start", log->name);
    study.rows = options->each_start ? study.starts.count : 1;
    bound_returns(&study);
    return study;
}

// Shaped rewards can add up to more, or less, than any run of the log's own.
static double nearest_possible(const Study *study, double value) {
    return isnan(value) ? value : fmin(fmax(value, study->least), study->most);
}

// A given policy was fitted to none of the log, so its estimate can use all of it.
static void write_figures(const Study *study, const double *fitted, const double *held_out,
                          Writer *out) {
    const FitOptions *options = study->task.options;
    const Labels *names = &study->task.log->state_names;
    Buffer *header = writer_row(out);
    if (options->each_start)
        put_dotted_names(header, "from", names);
    put_fields(header, FIGURES_HEADER);
    end_row(header);
    for (size_t row = 0; row < study->rows; row++) {
        Figures figures = {options->gamma, fitted[row], .uncovered = NAN, .error = NAN};
        Pooled pooled = pool_folds(held_out + row * FIT_FOLDS, FIT_FOLDS);
        set_interval(&figures,
                     nearest_possible(study, study->task.followed ? fitted[row] : pooled.mean),
                     pooled.margin);
        figures.low = nearest_possible(study, figures.low);
        figures.high = nearest_possible(study, figures.high);
        Buffer *text = writer_row(out);
        for (size_t i = 0; options->each_start && i < names->count; i++)
            put_number(text, study->starts.states[row * names->count + i]);
        put_figures(text, &figures);
    }
}

void summarise_vectors(const Samples *log, const FitOptions *options, Writer *out) {
    Study study = study_of(log, options);
    double *fitted = NEW(double, study.rows), *held_out = NEW(double, study.rows *FIT_FOLDS);
    value_fitted(&study, fitted);
    for (size_t i = 0; i < study.rows * FIT_FOLDS; i++)
        held_out[i] = NAN;
    bool all_filled = memchr(study.fold_of, FIT_FOLDS - 1, log->count) != NULL;
    for (size_t fold = 0; all_filled && fold < FIT_FOLDS; fold++)
        value_held_out(&study, fold, held_out);
    write_figures(&study, fitted, held_out, out);
    free(held_out);
    free(fitted);
    free(study.fold_of);
    vector_starts_free(&study.starts);
    q_free(study.task.followed);
}
