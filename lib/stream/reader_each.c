// A scan whose records are the rows themselves.
#include "stream/reader.h"

typedef struct {
    Row row;
    Text fields[];
} KeptRow;

typedef struct {
    void (*visit)(void *, const Row *);
    void *context;
    size_t record_size;
} Visit;

static void keep_row(void *context, const Row *row, void *record) {
    KeptRow *kept = record;
    kept->row = *row;
    memcpy(kept->fields, row->fields, ((Visit *)context)->record_size - sizeof(KeptRow));
}

static void visit_rows(void *context, const Batch *batch) {
    const Visit *visit = context;
    for (size_t i = 0; i < batch->row_count; i++) {
        KeptRow *kept = batch_row(batch, i);
        kept->row.fields = kept->fields;
        kept->row.place = batch_place(batch, i);
        visit->visit(visit->context, &kept->row);
    }
}

void reader_each(Reader *reader, void (*visit)(void *, const Row *), void *context) {
    Visit each = {visit, context, sizeof(KeptRow) + reader_width(reader) * sizeof(Text)};
    reader_scan(reader, &(Scan){.context = &each,
                                .record_size = each.record_size,
                                .decode = keep_row,
                                .take = visit_rows});
}
