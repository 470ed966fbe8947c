#include "stream/writer.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "stream/codec.h"
#include "stream/sink.h"
#include "stream/terminal.h"

#include <csv.h>
#include <unistd.h>
#include <zlib.h>

enum { PENDING_CHUNKS = 8 };

// All the output is one gzip member, since a file of many that is cut between two looks whole.
struct Writer {
    Sink sink;
    bool compress, on_terminal, keep_layout;
    Alignment alignment;
    Chunk pending[PENDING_CHUNKS]; // from writer_row, gathered to be packed together
    size_t filling;
    uint64_t length;
    uint32_t checksum;
};

static bool needs_quotes(Text text) {
    static const bool special[256] = {[','] = true, ['"'] = true, ['\n'] = true, ['\r'] = true};
    if (!text.length)
        return false;
    char first = text.bytes[0], last = text.bytes[text.length - 1];
    bool needed = first == ' ' || first == '\t' || last == ' ' || last == '\t' ||
                  (first == '\xef' && text_starts(text, "\xef\xbb\xbf"));
    for (size_t i = 0; i < text.length; i++)
        needed |= special[(unsigned char)text.bytes[i]];
    return needed;
}

void put_text(Buffer *row, Text text) {
    if (needs_quotes(text)) {
        size_t room = 2 * text.length + 2;
        row->length += csv_write(buffer_room(row, room), room, text.bytes, text.length);
    } else {
        buffer_append(row, text);
    }
    row->bytes[row->length++] = ',';
}

Writer *writer_open(const char *path, bool compress) {
    Writer *writer = NEW(Writer, 1);
    writer->sink = sink_open(path);
    writer->compress = compress || (path && text_ends(text_of(path), ".gz"));
    writer->on_terminal = isatty(writer->sink.descriptor);
    if (writer->compress && writer->on_terminal)
        fail_usage("compressed output cannot go to a terminal: pipe it, or give -o FILE");
    return writer;
}

bool writer_on_terminal(const Writer *writer) {
    return writer->on_terminal;
}

void writer_keep_layout(Writer *writer) {
    writer->keep_layout = true;
}

void writer_pack(const Writer *writer, Chunk *chunk) {
    chunk->packed.length = 0;
    if (!writer->compress || !chunk->rows.length)
        return;
    if (!chunk->deflater)
        chunk->deflater = deflater_new();
    chunk->checksum = deflater_run(chunk->deflater, buffer_text(&chunk->rows), &chunk->packed);
}

static void write_gzip_header(const Writer *writer) {
    static const char header[] = {0x1f, '\x8b', Z_DEFLATED, 0, 0, 0, 0, 0, 0, 3};
    if (writer->length == 0)
        sink_write(&writer->sink, (Text){header, sizeof header});
}

static void write_gzip_trailer(const Writer *writer) {
    char trailer[10] = {3, 0}; // a final block that is empty
    for (int i = 0; i < 4; i++) {
        trailer[2 + i] = (char)(writer->checksum >> 8 * i);
        trailer[6 + i] = (char)(writer->length >> 8 * i);
    }
    write_gzip_header(writer);
    sink_write(&writer->sink, (Text){trailer, sizeof trailer});
}

static void write_chunk(Writer *writer, Chunk *chunk) {
    Text rows = buffer_text(&chunk->rows);
    if (!rows.length)
        return;
    if (writer->compress) {
        write_gzip_header(writer);
        writer->checksum = crc32_combine(writer->checksum, chunk->checksum, (z_off_t)rows.length);
    } else if (writer->on_terminal) {
        progress_end();
        if (writer->keep_layout)
            show_plain(rows, &chunk->packed);
        else
            show_aligned(&writer->alignment, rows, &chunk->packed);
    }
    sink_write(&writer->sink, chunk->packed.length ? buffer_text(&chunk->packed) : rows);
    writer->length += rows.length;
    chunk->rows.length = chunk->packed.length = 0;
}

static void pack_pending(void *context, size_t index, size_t worker) {
    (void)worker;
    Writer *writer = context;
    writer_pack(writer, &writer->pending[index]);
}

static void write_pending(Writer *writer) {
    if (writer->compress)
        parallel_for(writer->filling + 1, pack_pending, writer);
    for (size_t i = 0; i <= writer->filling; i++)
        write_chunk(writer, &writer->pending[i]);
    writer->filling = 0;
}

Buffer *writer_row(Writer *writer) {
    if (writer->pending[writer->filling].rows.length >= CHUNK_BYTES) {
        if (writer->compress && writer->filling + 1 < PENDING_CHUNKS)
            writer->filling++;
        else
            write_pending(writer);
    }
    return &writer->pending[writer->filling].rows;
}

void writer_header(Writer *writer, const char *fields) {
    Buffer *row = writer_row(writer);
    put_fields(row, fields);
    end_row(row);
}

void writer_append(Writer *writer, Chunk *chunk) {
    if (writer->on_terminal) { // to be aligned together with the header
        buffer_append(writer_row(writer), buffer_text(&chunk->rows));
        chunk->rows.length = 0;
        return;
    }
    write_pending(writer);
    write_chunk(writer, chunk);
}

void chunk_free(Chunk *chunk) {
    free(chunk->rows.bytes);
    free(chunk->packed.bytes);
    deflater_free(chunk->deflater);
}

void writer_close(Writer *writer) {
    write_pending(writer);
    progress_end();
    if (writer->compress)
        write_gzip_trailer(writer);
    sink_close(&writer->sink);
    for (size_t i = 0; i < PENDING_CHUNKS; i++)
        chunk_free(&writer->pending[i]);
    free(writer->alignment.columns);
    free(writer);
}
