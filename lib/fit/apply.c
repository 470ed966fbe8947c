#include "fit/apply.h"

// A record is a query, and then the row's fields.
typedef struct {
    const Adviser *adviser;
    Writer *out;
    size_t width;
    size_t rows, missed;
} Applying;

typedef struct {
    Chunk chunk;
    size_t missed; // rows for which the policy has no action
} Copied;

static void decode(void *context, const Row *row, void *record) {
    const Applying *applying = context;
    const Adviser *adviser = applying->adviser;
    adviser->ask(adviser->context, row, record);
    memcpy((char *)record + adviser->query_size, row->fields, applying->width * sizeof(Text));
}

static void digest(void *context, const Batch *batch) {
    const Applying *applying = context;
    const Adviser *adviser = applying->adviser;
    Copied *copied = batch->scratch;
    Buffer *rows = &copied->chunk.rows;
    if (adviser->answer)
        adviser->answer(adviser->context, batch->records, batch->record_size, batch->record_count);
    copied->missed = 0;
    for (size_t row = 0; row < batch->row_count; row++) {
        const char *record = batch_row(batch, row);
        const Text *fields = (const Text *)(record + adviser->query_size);
        for (size_t column = 0; column < applying->width; column++)
            put_text(rows, fields[column]);
        copied->missed += !adviser->put(adviser->context, record, rows);
        end_row(rows);
    }
    writer_pack(applying->out, &copied->chunk);
}

static void take(void *context, const Batch *batch) {
    Applying *applying = context;
    Copied *copied = batch->scratch;
    writer_append(applying->out, &copied->chunk);
    applying->rows += batch->row_count;
    applying->missed += copied->missed;
}

static void release(void *copied) {
    chunk_free(&((Copied *)copied)->chunk);
}

void apply_adviser(const Adviser *adviser, Reader *states, Writer *out) {
    size_t width = reader_width(states);
    Applying applying = {adviser, out, width, 0, 0};
    Buffer *header = writer_row(out);
    for (size_t column = 0; column < width; column++)
        put_text(header, reader_name(states, column));
    put_dotted_names(header, "action", adviser->action_names);
    put_fields(header, "value");
    end_row(header);
    reader_scan(states, &(Scan){&applying, adviser->query_size + width * sizeof(Text), decode,
                                digest, take, sizeof(Copied), release});
    if (applying.missed)
        note("%s: the policy has no action for %zu of %zu rows, which are left empty",
             reader_file(states), applying.missed, applying.rows);
}

void put_dotted_names(Buffer *row, const char *stem, const Labels *names) {
    if (names->count == 0)
        put_fields(row, stem);
    for (uint32_t i = 0; i < names->count; i++) {
        Text name = labels_text(names, i);
        char *dotted = string_format("%s.%.*s", stem, (int)name.length, name.bytes);
        put_string(row, dotted);
        free(dotted);
    }
}
