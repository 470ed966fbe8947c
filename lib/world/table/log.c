// A log of labels becomes counts, starts, endings and unknown states.
#include "world/table/counts.h"
#include "world/table/episodes.h"
#include "world/table/table.h"

// Long episodes are dealt into folds in blocks of this many steps.
enum { BLOCK_STEPS = 64 };

enum { LOOK_AHEAD = 8 };

// What has been seen of a state.
enum { LEFT = 1, ENTERED_UNDONE = 2, ENTERED_TRUNCATED = 4, BROKEN_AFTER = 8 };

typedef struct {
    Labelling labelling;
    Counts counts;
    Episodes episodes;
    bool counts_records; // rows need neither a next state nor a fold, so repeats count at once
    uint8_t *seen;
    size_t seen_count, seen_capacity;
    uint32_t last_next;
    uint32_t doubtful_state; // spelt like NA, and first entered at `doubtful_place`
    Place doubtful_place;
} Log;

static void cover_new_states(Log *log) {
    size_t states = log->counts.builder.states.count;
    RESERVE(log->seen, log->seen_capacity, states);
    while (log->seen_count < states)
        log->seen[log->seen_count++] = 0;
}

static uint32_t unnamed_ending(Log *log) {
    uint32_t state = labels_add(&log->counts.builder.states, text_of(""));
    cover_new_states(log);
    return state;
}

static inline void count_transition(Log *log, const Step *step, double weight, uint64_t lot) {
    uint32_t next = step->lacks_next ? unnamed_ending(log) : step->next;
    if (step->truncated)
        log->seen[next] |= ENTERED_TRUNCATED;
    counts_add(&log->counts,
               (Outcome){step->state, step->action, next, step->done, step->reward, weight}, lot);
}

static void count_records(Log *log, const Batch *batch) {
    for (size_t record = 0; record < batch->record_count; record++) {
        const Step *step = batch_record(batch, record);
        if (step->weight > 0 && !step_has_gap(step))
            count_transition(log, step, step->weight * batch->repeats[record], 0);
    }
}

static void count_step(void *context, const Step *step, const Episode *episode) {
    Log *log = context;
    if (step->weight == 0)
        return;
    uint64_t lot = (episode->number << 32) + episode->length / BLOCK_STEPS;
    if (!log->counts_records)
        count_transition(log, step, step->weight, lot);
    log->last_next = step->lacks_next ? NONE : step->next;
    double starts = episode->length == 0 ? step->weight : 0;
    if (schema_has(log->labelling.schema, ROLE_START))
        starts = step->start;
    if (starts > 0)
        counts_add_start(&log->counts, step->state, starts, lot);
}

static void note_break(void *context, uint64_t state) {
    ((Log *)context)->seen[state] |= BROKEN_AFTER;
}

static void take_log_rows(void *context, const Batch *batch) {
    Log *log = context;
    labelled_number(&log->labelling, batch);
    cover_new_states(log);
    if (log->counts_records)
        count_records(log, batch);
    bool derives = !schema_has(log->labelling.schema, ROLE_NEXT_STATE);
    bool looks_ahead = episodes_are_many(&log->episodes);
    for (size_t row = 0; row < batch->row_count; row++) {
        const Step *step = batch_row(batch, row);
        if (looks_ahead && row + 2 * LOOK_AHEAD < batch->row_count)
            episodes_expect(&log->episodes, batch_row(batch, row + 2 * LOOK_AHEAD),
                            batch_row(batch, row + LOOK_AHEAD));
        if (derives) {
            episodes_derive(&log->episodes, step, batch, row);
            continue;
        }
        if (step->next_may_be_missing && log->doubtful_state == NONE) {
            log->doubtful_state = step->next;
            log->doubtful_place = batch_place(batch, row);
        }
        episodes_follow(&log->episodes, step, step->state, step->next, batch, row);
    }
}

static void note_transitions(Log *log) {
    counts_flush(&log->counts);
    const Builder *builder = &log->counts.builder;
    for (size_t i = 0; i < builder->row_count; i++) {
        const Outcome *row = &builder->rows[i];
        log->seen[row->state] |= LEFT;
        log->seen[row->next] |= row->done ? 0 : ENTERED_UNDONE;
    }
}

// Shifting a panel's states up by a row leaves NA at the end of each episode.
static void refuse_doubtful_state(const Log *log) {
    uint32_t state = log->doubtful_state;
    if (state == NONE || log->seen[state] & LEFT ||
        !schema_has(log->labelling.schema, ROLE_EPISODE))
        return;
    Text label = labels_text(&log->counts.builder.states, state);
    fail_at(log->doubtful_place,
            "the next state '%.*s' is never left, so it may be missing: give "
            "--missing gap if it is, or --missing label if it is a state",
            SHOWN(label));
}

static bool *find_unknown(const Log *log) {
    bool has_done = schema_has(log->labelling.schema, ROLE_DONE);
    bool *unknown = NEW(bool, log->seen_count);
    for (size_t state = 0; state < log->seen_count; state++) {
        uint8_t seen = log->seen[state];
        bool is_last = log->episodes.begun == 1 && state == log->last_next;
        unknown[state] = !(seen & LEFT) && seen & ENTERED_UNDONE &&
                         (has_done || seen & ENTERED_TRUNCATED || is_last);
    }
    return unknown;
}

static bool is_unordered(const Log *log, const bool *unknown) {
    bool unordered = log->episodes.weights_vary;
    for (size_t state = 0; state < log->seen_count; state++)
        unordered |= log->seen[state] & BROKEN_AFTER && (log->seen[state] & LEFT || unknown[state]);
    return unordered;
}

static void count_censored(Model *model) {
    double ended = 0;
    for (uint32_t outcome = 0; outcome < model->outcome_count; outcome++)
        ended += model->done[outcome] ? model->log.outcome_count[outcome] : 0;
    model->log.censored = fmax(model->log.episodes - ended, 0);
}

Model *log_read(const Schema *schema, const WorldOptions *options) {
    Log log = {.labelling = {.schema = schema,
                             .missing = options->missing,
                             .builder = &log.counts.builder},
               .counts = {.pools_rewards = options->pool_rewards,
                          .folds = options->pool_rewards ? options->folds : 0},
               .episodes = {.schema = schema,
                            .one_sequence = options->sequence,
                            .needs_rewards = options->needs_rewards,
                            .context = &log,
                            .add = count_step,
                            .broken = note_break},
               .doubtful_state = NONE};
    log.counts_records = schema_has(schema, ROLE_NEXT_STATE) && !log.counts.folds;
    labelled_scan(&log.labelling, take_log_rows);
    episodes_finish(&log.episodes);
    note_transitions(&log);
    refuse_doubtful_state(&log);
    bool *unknown = find_unknown(&log);
    if (!schema_has(schema, ROLE_START) && is_unordered(&log, unknown))
        log.counts.builder.start_count = 0;
    free(log.seen);
    Model *model = counts_model(&log.counts, reader_file(schema->reader), unknown);
    count_censored(model);
    return model;
}
