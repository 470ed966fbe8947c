#include "fit/vector/vector_summary.h"

#include "base/error.h"
#include "fit/vector/iteration.h"
#include "world/vector_states.h"

#include <gsl/gsl_cdf.h>

enum { BLOCKS_PER_FOLD = 10 };

// Episodes are dealt out whole, but for those so long that they must be cut into blocks.
static uint8_t *deal_folds(const Samples *log) {
    size_t block_rows = MAX(log->count / FIT_FOLDS / BLOCKS_PER_FOLD, 1), blocks = 0;
    struct Episode {
        size_t rows;
        uint8_t fold;
    } *episodes = NEW(struct Episode, log->episode_count);
    uint8_t *fold_of = NEW(uint8_t, log->count);
    for (size_t row = 0; row < log->count; row++) {
        struct Episode *episode = &episodes[log->episode[row]];
        if (episode->rows++ % block_rows == 0)
            episode->fold = (uint8_t)(blocks++ % FIT_FOLDS);
        fold_of[row] = episode->fold;
    }
    free(episodes);
    return fold_of;
}

// The rows of one fold, or of all the others.
typedef struct {
    const uint8_t *fold_of;
    size_t row_count;
    uint8_t fold;
    bool inside;
    size_t count;
} Selection;

static void *select_rows(Selection *selection, const void *column, size_t size) {
    char *selected = allocate(selection->row_count, size);
    selection->count = 0;
    for (size_t row = 0; row < selection->row_count; row++)
        if ((selection->fold_of[row] == selection->fold) == selection->inside)
            memcpy(selected + selection->count++ * size, (const char *)column + row * size, size);
    return selected;
}

// It borrows the log's names.
static Samples part_of(const Samples *log, const uint8_t *fold_of, size_t fold, bool inside) {
    Selection rows = {fold_of, log->count, (uint8_t)fold, inside, 0};
    Samples part = *log;
    part.state = select_rows(&rows, log->state, log->state_names.count * sizeof(double));
    part.next = select_rows(&rows, log->next, log->state_names.count * sizeof(double));
    if (log->action_vector)
        part.action_vector =
            select_rows(&rows, log->action_vector, log->action_names.count * sizeof(double));
    else
        part.action = select_rows(&rows, log->action, sizeof *log->action);
    part.reward = select_rows(&rows, log->reward, sizeof *log->reward);
    part.weight = select_rows(&rows, log->weight, sizeof *log->weight);
    part.done = select_rows(&rows, log->done, sizeof *log->done);
    part.first = select_rows(&rows, log->first, sizeof *log->first);
    part.episode = select_rows(&rows, log->episode, sizeof *log->episode);
    part.count = rows.count;
    return part;
}

static void part_free(Samples *part) {
    void *columns[] = {part->state,  part->next, part->action_vector, part->action, part->reward,
                       part->weight, part->done, part->first,         part->episode};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        free(columns[i]);
}

static VectorStarts logged_starts(const Samples *log) {
    Selection firsts = {(const uint8_t *)log->first, log->count, true, true, 0};
    VectorStarts starts;
    starts.states = select_rows(&firsts, log->state, log->state_names.count * sizeof(double));
    starts.weights = select_rows(&firsts, log->weight, sizeof *log->weight);
    starts.count = firsts.count;
    return starts;
}

// The mean over the starts of which `q` knows something; NaN if there are none.
static double start_value(const QFunction *q, const QFunction *followed,
                          const VectorStarts *starts) {
    Decision *decisions = NEW(Decision, starts->count);
    q_assess(followed, q, 0, starts->states, starts->count, decisions);
    double sum = 0, weight = 0;
    for (size_t i = 0; i < starts->count; i++)
        if (!isnan(decisions[i].value)) {
            sum += starts->weights[i] * decisions[i].value;
            weight += starts->weights[i];
        }
    free(decisions);
    return sum / weight;
}

typedef struct {
    const Samples *log;
    Spec spec;
    const FitOptions *options;
    const QFunction *followed;
    VectorStarts starts;
    bool starts_given; // or else they are the log's, and each fold uses its own if it has any
    uint8_t *fold_of;
} Study;

static double value_on(const Study *study, const Samples *log, const QFunction *followed) {
    QFunction *q = fitted_iteration(log, study->spec, study->options, followed);
    VectorStarts own = study->starts_given ? (VectorStarts){0} : logged_starts(log);
    double value = start_value(q, followed, own.count ? &own : &study->starts);
    vector_starts_free(&own);
    q_free(q);
    return value;
}

// Evaluates on one fold the policy that the others give.
static double held_out_value(const Study *study, size_t fold) {
    QFunction *fitted = NULL;
    if (!study->followed) {
        Samples others = part_of(study->log, study->fold_of, fold, false);
        fitted = fitted_iteration(&others, study->spec, study->options, NULL);
        part_free(&others);
    }
    Samples held_out = part_of(study->log, study->fold_of, fold, true);
    double value =
        held_out.count ? value_on(study, &held_out, fitted ? fitted : study->followed) : NAN;
    part_free(&held_out);
    q_free(fitted);
    return value;
}

// The interval is Student's, from the spread among folds. A given policy was fitted to none of
// the log, so its estimate can use all of it.
static void add_estimate(const Study *study, FitSummary *summary) {
    double values[FIT_FOLDS], mean = 0, variance = 0;
    for (size_t fold = 0; fold < FIT_FOLDS; fold++) {
        values[fold] = held_out_value(study, fold);
        mean += values[fold] / FIT_FOLDS;
    }
    for (size_t fold = 0; fold < FIT_FOLDS; fold++)
        variance += (values[fold] - mean) * (values[fold] - mean) / (FIT_FOLDS - 1);
    double margin = gsl_cdf_tdist_Pinv(0.975, FIT_FOLDS - 1) * sqrt(variance / FIT_FOLDS);
    summary->estimate = study->followed ? summary->fitted : mean;
    summary->low = summary->estimate - margin;
    summary->high = summary->estimate + margin;
}

FitSummary summarise_vectors(const Samples *log, Spec spec, const FitOptions *options,
                             const QFunction *followed) {
    Study study = {log, spec, options, followed,
                   .starts = vector_starts(&log->state_names, options->from, options->start)};
    study.starts_given = study.starts.count > 0;
    if (!study.starts_given)
        study.starts = logged_starts(log);
    if (study.starts.count == 0)
        fail("%s: the log does not show where episodes begin: give --from or --start", log->name);
    FitSummary summary = {options->gamma, value_on(&study, log, followed), NAN, NAN, NAN, NAN, NAN};
    study.fold_of = deal_folds(log);
    if (log->count >= FIT_FOLDS)
        add_estimate(&study, &summary);
    free(study.fold_of);
    vector_starts_free(&study.starts);
    return summary;
}
