// fitq --apply, for a fitted policy. Each batch of rows is decided and packed on its own thread.
#include "fit/vector/decide.h"
#include "fit/vector/policy_file.h"
#include "fit/vector/vectors.h"
#include "stream/field.h"
#include "world/vector_states.h"

typedef struct {
    const QFunction *q;
    Writer *out;
    size_t width;
    ColumnSet state;
    size_t step; // its column, if the policy depends on it
    size_t record_size;
    size_t rows, missed;
} Applying;

typedef struct {
    Chunk chunk;
    size_t missed; // rows for which the policy has no action
} Decided;

typedef struct {
    uint64_t step;
    double state[]; // and then every field, as Text
} Record;

static void decode(void *context, const Row *row, void *decoded) {
    const Applying *applying = context;
    Record *record = decoded;
    memcpy(record->state + applying->state.count, row->fields, applying->width * sizeof(Text));
    record->step = 0;
    if (applying->step != NO_COLUMN && !parse_count(row->fields[applying->step], &record->step))
        fail_field(row, applying->step, "a count of steps");
    for (size_t i = 0; i < applying->state.count; i++)
        record->state[i] = field_number(row, applying->state.columns[i]);
}

static const Record *record_at(const Applying *applying, const Batch *batch, size_t i) {
    return (const Record *)((const char *)batch->records + i * applying->record_size);
}

// Neighbouring records of the same step are decided together, which is faster.
static Decision *decide_records(const Applying *applying, const Batch *batch) {
    size_t width = applying->state.count;
    double *states = NEW(double, batch->record_count *width);
    Decision *decisions = NEW(Decision, batch->record_count);
    for (size_t first = 0, i = 0; i < batch->record_count; i++) {
        const Record *record = record_at(applying, batch, i);
        memcpy(states + i * width, record->state, width * sizeof *states);
        if (i + 1 < batch->record_count && record_at(applying, batch, i + 1)->step == record->step)
            continue;
        q_decide(applying->q, record->step, states + first * width, i + 1 - first,
                 decisions + first);
        first = i + 1;
    }
    free(states);
    return decisions;
}

static void digest(void *context, const Batch *batch) {
    const Applying *applying = context;
    Decided *decided = batch->scratch;
    Chunk *chunk = &decided->chunk;
    decided->missed = 0;
    Decision *decisions = decide_records(applying, batch);
    for (size_t row = 0; row < batch->row_count; row++) {
        const Record *record = record_at(applying, batch, batch->order[row]);
        const Text *fields = (const Text *)(record->state + applying->state.count);
        for (size_t column = 0; column < applying->width; column++)
            put_text(&chunk->rows, fields[column]);
        Decision decision = decisions[batch->order[row]];
        decided->missed += decision.choice == NONE;
        put_choice(&chunk->rows, applying->q, decision.choice);
        put_number(&chunk->rows, decision.value);
        end_row(&chunk->rows);
    }
    writer_pack(applying->out, chunk);
    free(decisions);
}

static void take(void *context, const Batch *batch) {
    Applying *applying = context;
    Decided *decided = batch->scratch;
    writer_append(applying->out, &decided->chunk);
    applying->rows += batch->row_count;
    applying->missed += decided->missed;
}

static void release(void *decided) {
    chunk_free(&((Decided *)decided)->chunk);
}

void apply_fitted_policy(Reader *policy, Reader *states, const char *map, Writer *out) {
    QFunction *q = fitted_policy_read(policy);
    Applying applying = {
        .q = q,
        .out = out,
        .width = reader_width(states),
        .state = vector_state_columns(states, &q->state_names, map),
        .step = q->stage_count > 1 ? column_require(states, text_of("step")) : NO_COLUMN,
        .record_size = sizeof(Record) + q->state_names.count * sizeof(double) +
                       reader_width(states) * sizeof(Text),
    };
    Buffer *header = writer_row(out);
    for (size_t column = 0; column < applying.width; column++)
        put_text(header, reader_name(states, column));
    put_dotted_names(header, "action", &q->action_names);
    put_fields(header, "value");
    end_row(header);
    reader_scan(states, &(Scan){&applying, applying.record_size, decode, digest, take,
                                sizeof(Decided), release});
    if (applying.missed)
        note("%s: the policy has no action for %zu of %zu rows, which are left empty",
             reader_file(states), applying.missed, applying.rows);
    free(applying.state.columns);
    q_free(q);
}
