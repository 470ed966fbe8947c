// fitq --emit summary, for vectors.
#include "fit/apply.h"
#include "fit/figures.h"
#include "fit/vector/correction.h"
#include "fit/vector/folds.h"
#include "fit/vector/iteration.h"
#include "fit/vector/vector.h"

typedef struct {
    Task task;
    VectorStarts starts;
    bool starts_given;  // or else they are the log's, and each fold uses its own if it has any
    size_t rows;        // of the summary
    double *shares;     // of the folds
    double least, most; // of any return that the log's rewards could add up to
    double *held_out[CORRECTIONS]; // [row * FIT_FOLDS + fold]; NaN where there is none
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

// Fills in [row * stride] with the value from each row's start, and releases `q`. That is the
// task's fit, or with `corrects`, a correction to what the followed policy claims.
static void value_starts(const Study *study, const Task *task, QFunction *q, bool corrects,
                         double *values, size_t stride) {
    VectorStarts own = study->starts_given ? (VectorStarts){0} : logged_starts(task->log);
    const VectorStarts *starts = own.count ? &own : &study->starts;
    Decision *decisions =
        assess(corrects ? NULL : task->followed, q, starts->states, starts->count);
    Decision *claimed =
        corrects ? assess(NULL, task->followed, starts->states, starts->count) : NULL;
    for (size_t i = 0; claimed && i < starts->count; i++)
        decisions[i].value += claimed[i].value;
    for (size_t row = 0; row < study->rows; row++)
        values[row * stride] =
            task->options->each_start ? decisions[row].value : mean_value(starts, decisions);
    free(claimed);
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
    value_starts(study, &task, fitted_iteration(&task), false, values, 1);
    if (cautious)
        q_free(task.followed);
}

// Returns false if the fold's rows allow no correction.
static bool value_by_correction(const Study *study, const Task *task, size_t fold) {
    for (Correction kind = 0; kind < (task->log->action_vector ? CORRECTIONS : 1); kind++) {
        QFunction *correction = fit_correction(task, kind);
        if (!correction)
            return false;
        value_starts(study, task, correction, true, study->held_out[kind] + fold, FIT_FOLDS);
    }
    return true;
}

// Evaluates on one fold the policy that the others give.
static void value_held_out(const Study *study, size_t fold) {
    Task task = study->task;
    QFunction *fitted = NULL;
    if (!task.followed) {
        Samples others = fold_of(task.log, study->shares, fold, false);
        task.followed = fitted = fitted_iteration(&(Task){&others, task.options, task.spec, NULL});
        part_free(&others);
    }
    Samples held_out = fold_of(task.log, study->shares, fold, true);
    task.log = &held_out;
    if (!can_correct(&task) || !value_by_correction(study, &task, fold))
        value_starts(study, &task, fitted_iteration(&task), false,
                     study->held_out[CORRECTION_CAUTIOUS] + fold, FIT_FOLDS);
    part_free(&held_out);
    q_free(fitted);
}

// The greatest return, if a step pays up to `going` and one that is done up to `ending`. Neither is
// negative. The best time to end is at once, at the last step, or never.
static double greatest_return(double going, double ending, const FitOptions *options) {
    double gamma = options->gamma, steps = (double)MAX(options->horizon, options->iterations);
    double before_last = steps > 0 ? steps - 1 : INFINITY, weight_of_last = pow(gamma, before_last);
    double weight_before = gamma < 1 ? (1 - weight_of_last) / (1 - gamma) : before_last;
    return fmax(ending,
                (going > 0 ? going * weight_before : 0) + weight_of_last * fmax(going, ending));
}

static void bound_returns(Study *study) {
    const Samples *log = study->task.log;
    double loss[2] = {0}, gain[2] = {0};
    for (size_t row = 0; row < log->count; row++) {
        loss[log->done[row]] = MAX(loss[log->done[row]], -log->reward[row]);
        gain[log->done[row]] = MAX(gain[log->done[row]], log->reward[row]);
    }
    study->least = 0 - greatest_return(loss[false], loss[true], study->task.options);
    study->most = greatest_return(gain[false], gain[true], study->task.options);
}

// A given policy may come from larger rewards, and then its values would drown their correction.
// Scaling them changes none of its choices.
static void shrink_claims(const Study *study, QFunction *given) {
    const Samples *log = study->task.log;
    Decision *claims = assess(NULL, given, log->state, log->count);
    double largest = 0, possible = fmax(study->most, -study->least);
    for (size_t row = 0; row < log->count; row++)
        largest = fmax(largest, fabs(claims[row].value));
    if (largest > possible && possible > 0)
        given->unit = given->unit / largest * possible;
    free(claims);
}

static Study study_of(const Samples *log, const FitOptions *options) {
    Study study = {task_of(log, options),
                   vector_starts(&log->state_names, options->world.from, options->world.start),
                   .shares = deal_folds(log, options->seed)};
    study.starts_given = study.starts.count > 0;
    if (options->each_start && !study.starts_given)
        fail_usage("--each-start: the states of %s are vectors, so list them with --start FILE",
                   log->name);
    if (!study.starts_given)
        study.starts = logged_starts(log);
    if (study.starts.count == 0)
        fail("%s: the log does not show where episodes begin: give --from or --start", log->name);
    study.rows = options->each_start ? study.starts.count : 1;
    for (Correction kind = 0; kind < CORRECTIONS; kind++) {
        study.held_out[kind] = NEW(double, study.rows *FIT_FOLDS);
        for (size_t i = 0; i < study.rows * FIT_FOLDS; i++)
            study.held_out[kind][i] = NAN;
    }
    bound_returns(&study);
    if (study.task.followed)
        shrink_claims(&study, study.task.followed);
    return study;
}

// A corrected value can be more, or less, than any run of the log's rewards.
static double nearest_possible(const Study *study, double value) {
    return isnan(value) ? value : fmin(fmax(value, study->least), study->most);
}

// A given policy was fitted to none of the log, so without a correction the whole log judges it.
static Figures figures_of(const Study *study, size_t row, double fitted) {
    Figures figures = {study->task.options->gamma, fitted, .uncovered = NAN, .error = NAN};
    Pooled cautious = pool_folds(study->held_out[CORRECTION_CAUTIOUS] + row * FIT_FOLDS, FIT_FOLDS);
    Pooled generous = pool_folds(study->held_out[CORRECTION_GENEROUS] + row * FIT_FOLDS, FIT_FOLDS);
    bool by_whole = study->task.followed && (!can_correct(&study->task) || isnan(cautious.mean));
    set_interval(&figures, nearest_possible(study, by_whole ? fitted : cautious.mean),
                 cautious.margin);
    if (generous.mean + generous.margin > figures.high)
        figures.high = generous.mean + generous.margin;
    figures.low = nearest_possible(study, figures.low);
    figures.high = nearest_possible(study, figures.high);
    return figures;
}

static void write_figures(const Study *study, const double *fitted, Writer *out) {
    const FitOptions *options = study->task.options;
    const Labels *names = &study->task.log->state_names;
    Buffer *header = writer_row(out);
    if (options->each_start)
        put_dotted_names(header, "from", names);
    put_fields(header, FIGURES_HEADER);
    end_row(header);
    for (size_t row = 0; row < study->rows; row++) {
        Figures figures = figures_of(study, row, fitted[row]);
        Buffer *text = writer_row(out);
        for (size_t i = 0; options->each_start && i < names->count; i++)
            put_number(text, study->starts.states[row * names->count + i]);
        put_figures(text, &figures);
    }
}

void summarise_vectors(const Samples *log, const FitOptions *options, Writer *out) {
    Study study = study_of(log, options);
    double *fitted = NEW(double, study.rows);
    value_fitted(&study, fitted);
    bool all_filled = every_fold_has_rows(log, study.shares);
    for (size_t fold = 0; all_filled && fold < FIT_FOLDS; fold++)
        value_held_out(&study, fold);
    write_figures(&study, fitted, out);
    for (Correction kind = 0; kind < CORRECTIONS; kind++)
        free(study.held_out[kind]);
    free(fitted);
    free(study.shares);
    vector_starts_free(&study.starts);
    q_free(study.task.followed);
}
