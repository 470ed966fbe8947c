// Rows made and packed in parallel, a range of indices at a time.
#include "stream/writer.h"

#include "base/parallel.h"
#include "base/progress.h"

typedef struct {
    Writer *writer;
    void (*put)(void *, size_t, Buffer *);
    void *context;
    size_t next, count, stride;
} Table;

typedef struct {
    size_t first, end;
    Chunk chunk;
} Range;

static bool fetch_range(void *context, void *job) {
    Table *table = context;
    Range *range = job;
    range->first = table->next;
    range->end = table->next = MIN(table->next + table->stride, table->count);
    return range->first < range->end;
}

static void fill_range(void *context, void *job) {
    const Table *table = context;
    Range *range = job;
    for (size_t index = range->first; index < range->end; index++)
        table->put(table->context, index, &range->chunk.rows);
    writer_pack(table->writer, &range->chunk);
}

static void append_range(void *context, void *job) {
    const Table *table = context;
    Range *range = job;
    writer_append(table->writer, &range->chunk);
    progress_report((Progress){"writing", "rows", (double)range->end, (double)table->count, 0});
}

static void release_range(void *job) {
    chunk_free(&((Range *)job)->chunk);
}

void writer_each(Writer *writer, size_t count, void (*put)(void *, size_t, Buffer *),
                 void *context) {
    Table table = {.writer = writer, .put = put, .context = context, .count = count};
    // The first chunk is made here, and shows how many indices fill one.
    Buffer *rows = writer_row(writer);
    for (size_t start = rows->length; table.next < count && rows->length - start < CHUNK_BYTES;)
        put(context, table.next++, rows);
    table.stride = table.next;
    if (table.next < count)
        parallel_stages(
            &(Stages){&table, sizeof(Range), fetch_range, fill_range, append_range, release_range});
}
