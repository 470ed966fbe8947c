#include "fit/apply.h"
#include "fit/vector/iteration.h"
#include "fit/vector/policy_file.h"
#include "fit/vector/vector.h"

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

void list_vectors(const Samples *log, const FitOptions *options, Writer *out) {
    Task task = task_of(log, options);
    QFunction *q = fitted_iteration(&task);
    if (options->output == FIT_Q)
        write_listing((Listing){log, q, task.followed}, "q", put_q_rows, out);
    else if (task.followed)
        write_listing((Listing){log, q, task.followed}, "value", put_followed_rows, out);
    else
        fitted_policy_write(q, out);
    q_free(q);
    q_free(task.followed);
}
