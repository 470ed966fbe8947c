// fitq --emit summary, for vectors.
#include "fit/apply.h"
#include "fit/figures.h"
#include "fit/vector/iteration.h"
#include "fit/vector/vector.h"
#include "world/vector_states.h"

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

typedef struct {
    Task task;
    VectorStarts starts;
    bool starts_given; // or else they are the log's, and each fold uses its own if it has any
    size_t rows;       // of the summary
    uint8_t *fold_of;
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

// Fits the task, and fills in [row * stride] with its value from each row's start.
static void value_task(const Study *study, const Task *task, double *values, size_t stride) {
    QFunction *q = fitted_iteration(task);
    VectorStarts own = study->starts_given ? (VectorStarts){0} : logged_starts(task->log);
    const VectorStarts *starts = own.count ? &own : &study->starts;
    Decision *decisions = NEW(Decision, starts->count);
    q_assess(task->followed, q, 0, starts->states, starts->count, decisions);
    for (size_t row = 0; row < study->rows; row++)
        values[row * stride] =
            task->options->each_start ? decisions[row].value : mean_value(starts, decisions);
    free(decisions);
    vector_starts_free(&own);
    q_free(q);
}

// Evaluates on one fold the policy that the others give.
static void value_held_out(const Study *study, size_t fold, double *values) {
    const Task *whole = &study->task;
    Task task = *whole;
    if (!whole->followed) {
        Samples others = part_of(whole->log, study->fold_of, fold, false);
        task.log = &others;
        task.followed = fitted_iteration(&task);
        part_free(&others);
    }
    Samples held_out = part_of(whole->log, study->fold_of, fold, true);
    task.log = &held_out;
    for (size_t row = 0; row < study->rows; row++)
        values[row * FIT_FOLDS + fold] = NAN;
    if (held_out.count)
        value_task(study, &task, values + fold, FIT_FOLDS);
    part_free(&held_out);
    if (!whole->followed)
        q_free(task.followed);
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
    return study;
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
        set_interval(&figures, study->task.followed ? fitted[row] : pooled.mean, pooled.margin);
        Buffer *text = writer_row(out);
        for (size_t i = 0; options->each_start && i < names->count; i++)
            put_number(text, study->starts.states[row * names->count + i]);
        put_figures(text, &figures);
    }
}

void summarise_vectors(const Samples *log, const FitOptions *options, Writer *out) {
    Study study = study_of(log, options);
    double *fitted = NEW(double, study.rows), *held_out = NEW(double, study.rows *FIT_FOLDS);
    value_task(&study, &study.task, fitted, 1);
    for (size_t fold = 0; fold < FIT_FOLDS; fold++)
        value_held_out(&study, fold, held_out);
    write_figures(&study, fitted, held_out, out);
    free(held_out);
    free(fitted);
    free(study.fold_of);
    vector_starts_free(&study.starts);
    q_free(study.task.followed);
}
