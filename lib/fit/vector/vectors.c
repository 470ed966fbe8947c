#include "fit/vector/vectors.h"

#include "fit/vector/iteration.h"
#include "fit/vector/policy_file.h"
#include "fit/vector/vector_summary.h"

enum { LISTED_AT_ONCE = 256 };

// A table over the log's own states. With a horizon, it is for the first step.
typedef struct {
    const Samples *log;
    const QFunction *q, *followed;
} Listing;

static void put_state(Buffer *row, const Samples *log, size_t at) {
    for (size_t i = 0; i < log->state_names.count; i++)
        put_number(row, log->state[at * log->state_names.count + i]);
}

static void put_q_rows(void *context, size_t block, Buffer *rows) {
    const Listing *listing = context;
    const QFunction *q = listing->q;
    size_t first = block * LISTED_AT_ONCE, count = MIN(listing->log->count - first, LISTED_AT_ONCE);
    double *values = NEW(double, count * q->choice_count);
    q_values(q, 0, listing->log->state + first * q->state_names.count, count, values);
    for (size_t i = 0; i < count; i++)
        for (uint32_t choice = 0; choice < q->choice_count; choice++) {
            put_state(rows, listing->log, first + i);
            put_choice(rows, q, choice);
            put_number(rows, values[choice * count + i]);
            end_row(rows);
        }
    free(values);
}

static void put_followed_rows(void *context, size_t block, Buffer *rows) {
    const Listing *listing = context;
    const QFunction *q = listing->q;
    size_t first = block * LISTED_AT_ONCE, count = MIN(listing->log->count - first, LISTED_AT_ONCE);
    Decision decisions[LISTED_AT_ONCE];
    q_assess(listing->followed, q, 0, listing->log->state + first * q->state_names.count, count,
             decisions);
    for (size_t i = 0; i < count; i++) {
        put_state(rows, listing->log, first + i);
        put_choice(rows, q, decisions[i].choice);
        put_number(rows, decisions[i].value);
        end_row(rows);
    }
}

static void write_listing(Listing listing, const char *last_column,
                          void (*put)(void *, size_t, Buffer *), Writer *out) {
    Buffer *header = writer_row(out);
    put_dotted_names(header, "state", &listing.q->state_names);
    put_dotted_names(header, "action", &listing.q->action_names);
    put_fields(header, last_column);
    end_row(header);
    writer_each(out, (listing.log->count + LISTED_AT_ONCE - 1) / LISTED_AT_ONCE, put, &listing);
}

static QFunction *open_followed(const Samples *log, const FitOptions *options) {
    QFunction *followed = fitted_policy_open(options->policy);
    q_bind(followed, &log->state_names, &log->action_names, &log->action_labels, log->name);
    if (followed->stage_count > 1 && !options->horizon)
        fail_usage("%s: the policy depends on the step: give --horizon, such as its own %zu",
                   options->policy, followed->stage_count);
    return followed;
}

// Each label gets a model of its own, which cannot be learned from a row or two.
static void check_actions(const Samples *log) {
    enum { FEW_LABELS = 50, FEW_ROWS = 3 };
    size_t labels = log->action_labels.count;
    if (labels + log->action_names.count == 0)
        fail("%s: found no actions, expected a log with an action column", log->name);
    if (labels > MOST_ACTION_LABELS || (labels > FEW_LABELS && log->count < FEW_ROWS * labels))
        fail("%s: found %zu action labels in %zu rows, too many to fit a model to each; if actions "
             "are real numbers, give their column a dotted name such as action.x",
             log->name, labels, log->count);
}

void fit_vectors(const Samples *log, const FitOptions *options, Writer *out) {
    Spec spec = spec_parse(&regressors,
                           options->regressor ? options->regressor : regressors.variants[0]->name);
    check_actions(log);
    if (options->horizon > MOST_STAGES)
        fail_usage("--horizon keeps a regressor for each step, so it can be at most %d",
                   MOST_STAGES);
    QFunction *followed = options->policy ? open_followed(log, options) : NULL, *q = NULL;
    if (options->output == FIT_SUMMARY) {
        FitSummary summary = summarise_vectors(log, spec, options, followed);
        fit_summary_write(&summary, out);
    } else {
        q = fitted_iteration(log, spec, options, followed);
        if (options->output == FIT_Q)
            write_listing((Listing){log, q, followed}, "q", put_q_rows, out);
        else if (followed)
            write_listing((Listing){log, q, followed}, "value", put_followed_rows, out);
        else
            fitted_policy_write(q, out);
    }
    q_free(q);
    q_free(followed);
}
