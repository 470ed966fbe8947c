#include "stream/codec.h"

#include "base/error.h"

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW = 16 + MAX_WBITS, RAW_WINDOW = -MAX_WBITS, MEMORY_LEVEL = 8 };

struct Inflater {
    z_stream stream;
};

struct Deflater {
    z_stream stream;
};

Inflater *inflater_new(void) {
    Inflater *inflater = NEW(Inflater, 1);
    if (inflateInit2(&inflater->stream, GZIP_WINDOW) != Z_OK)
        fail("out of memory for zlib");
    return inflater;
}

void inflater_reset(Inflater *inflater) {
    inflateReset(&inflater->stream);
}

void inflater_free(Inflater *inflater) {
    if (inflater)
        inflateEnd(&inflater->stream);
    free(inflater);
}

static void aim(z_stream *stream, Text input, char *out, size_t room) {
    stream->next_in = (const Bytef *)input.bytes;
    stream->avail_in = (uInt)input.length;
    stream->next_out = (Bytef *)out;
    stream->avail_out = (uInt)room;
}

MemberState inflater_run(Inflater *inflater, Text *input, char *out, size_t *size) {
    z_stream *stream = &inflater->stream;
    aim(stream, *input, out, *size);
    int status = inflate(stream, Z_NO_FLUSH);
    *input = text_from(*input, input->length - stream->avail_in);
    *size -= stream->avail_out;
    if (status == Z_STREAM_END)
        return MEMBER_ENDED;
    return status == Z_OK || status == Z_BUF_ERROR ? MEMBER_GOES_ON : MEMBER_CORRUPT;
}

Deflater *deflater_new(void) {
    Deflater *deflater = NEW(Deflater, 1);
    if (deflateInit2(&deflater->stream, Z_BEST_SPEED, Z_DEFLATED, RAW_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        fail("out of memory for zlib");
    return deflater;
}

void deflater_free(Deflater *deflater) {
    if (deflater)
        deflateEnd(&deflater->stream);
    free(deflater);
}

uint32_t deflater_run(Deflater *deflater, Text input, Buffer *packed) {
    z_stream *stream = &deflater->stream;
    size_t room = deflate_room(input);
    deflateReset(stream);
    aim(stream, input, buffer_room(packed, room), room);
    if (deflate(stream, Z_SYNC_FLUSH) != Z_OK || stream->avail_out == 0)
        fail("zlib could not compress a block");
    packed->length += room - stream->avail_out;
    return (uint32_t)crc32_z(0, (const Bytef *)input.bytes, input.length);
}
