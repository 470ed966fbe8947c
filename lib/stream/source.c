#include "stream/source.h"

#include "stream/file.h"
#include "stream/records.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>

enum { STEP_BYTES = 64 << 10 };

struct Source {
    InputFile *input;
    Buffer ahead;
    size_t used; // of `ahead`
    size_t line_number;
    bool is_utf16;
    iconv_t converter;
    Buffer wide; // UTF-16 that is not yet converted
};

static Text text_ahead(const Source *source) {
    return text_from(buffer_text(&source->ahead), source->used);
}

static size_t read_into(Source *source, Buffer *buffer) {
    size_t got = input_read(source->input, buffer_room(buffer, STEP_BYTES), STEP_BYTES);
    buffer->length += got;
    return got;
}

static bool convert_more(Source *source) {
    Buffer *wide = &source->wide;
    bool more = read_into(source, wide) > 0;
    size_t room = 2 * wide->length;
    char *in = wide->bytes, *out = buffer_room(&source->ahead, room);
    if (iconv(source->converter, &in, &wide->length, &out, &room) == (size_t)-1 &&
        (errno != EINVAL || !more))
        fail("%s: the UTF-16 text is cut short or corrupt", source_name(source));
    source->ahead.length = (size_t)(out - source->ahead.bytes);
    memmove(wide->bytes, in, wide->length);
    return more;
}

Text source_peek(Source *source, size_t wanted) {
    Text left = text_ahead(source);
    if (left.length >= wanted)
        return left;
    if (source->used)
        memmove(source->ahead.bytes, left.bytes, left.length);
    source->ahead.length = left.length;
    source->used = 0;
    while (source->ahead.length < wanted &&
           (source->is_utf16 ? convert_more(source) : read_into(source, &source->ahead) > 0)) {
    }
    return text_ahead(source);
}

void source_skip(Source *source, size_t peeked) {
    source->used += peeked;
}

Source *source_open(const char *path) {
    Source *source = NEW(Source, 1);
    source->input = input_open(path);
    Text start = source_peek(source, 3);
    if (text_starts(start, BYTE_ORDER_MARK)) {
        source_skip(source, strlen(BYTE_ORDER_MARK));
    } else if (text_starts(start, "\xff\xfe") || text_starts(start, "\xfe\xff")) {
        source->is_utf16 = true;
        source->converter = iconv_open("UTF-8", "UTF-16");
        if ((intptr_t)source->converter == -1)
            fail("%s: cannot convert UTF-16: %s", source_name(source), strerror(errno));
        source->wide = source->ahead;
        source->ahead = (Buffer){0};
    }
    return source;
}

void source_close(Source *source) {
    if (source->is_utf16)
        iconv_close(source->converter);
    input_close(source->input);
    free(source->ahead.bytes);
    free(source->wide.bytes);
    free(source);
}

const char *source_name(const Source *source) {
    return input_name(source->input);
}

double source_fraction(const Source *source) {
    return input_fraction(source->input);
}

size_t source_read(Source *source, char *out, size_t wanted) {
    Text ahead = source->is_utf16 ? source_peek(source, wanted) : text_ahead(source);
    size_t length = MIN(ahead.length, wanted);
    memcpy(out, ahead.bytes, length);
    source_skip(source, length);
    for (size_t got = 1; length < wanted && got; length += got)
        got = input_read(source->input, out + length, wanted - length);
    return length;
}

// A damaged disk leaves zeros, which would otherwise pass for part of a label.
void refuse_nul(Text text, Place start, char newline) {
    const char *nul = memchr(text.bytes, '\0', text.length);
    if (!nul)
        return;
    start.line += count_bytes((Text){text.bytes, (size_t)(nul - text.bytes)}, newline);
    fail_at(start, "found a NUL byte, expected text: the file may be damaged");
}

bool source_line(Source *source, Text *line) {
    Text ahead = source_peek(source, 1);
    if (!ahead.length)
        return false;
    Place place = {source_name(source), ++source->line_number};
    for (size_t seen = 0; ahead.length > seen && !memchr(ahead.bytes, '\n', ahead.length);) {
        seen = ahead.length;
        if (seen > MOST_LINE_BYTES)
            fail_at(place, "the line is longer than the limit of %d MiB", MOST_LINE_BYTES >> 20);
        ahead = source_peek(source, 2 * seen);
    }
    Text rest = ahead;
    *line = text_cut(&rest, '\n');
    line->length -= text_ends(*line, "\r");
    refuse_nul(*line, place, '\n');
    source_skip(source, ahead.length - rest.length);
    return true;
}

size_t source_line_number(const Source *source) {
    return source->line_number;
}
