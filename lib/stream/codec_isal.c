#include "stream/codec.h"

#include "base/error.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

struct Inflater {
    struct inflate_state state;
};

struct Deflater {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL1_DEFAULT];
};

Inflater *inflater_new(void) {
    Inflater *inflater = NEW(Inflater, 1);
    inflater_reset(inflater);
    return inflater;
}

void inflater_reset(Inflater *inflater) {
    isal_inflate_init(&inflater->state);
    inflater->state.crc_flag = ISAL_GZIP;
}

void inflater_free(Inflater *inflater) {
    free(inflater);
}

MemberState inflater_run(Inflater *inflater, Text *input, char *out, size_t *size) {
    struct inflate_state *state = &inflater->state;
    state->next_in = (uint8_t *)input->bytes;
    state->avail_in = (uint32_t)input->length;
    state->next_out = (uint8_t *)out;
    state->avail_out = (uint32_t)*size;
    int status = isal_inflate(state);
    *input = text_from(*input, input->length - state->avail_in);
    *size -= state->avail_out;
    if (status < 0)
        return MEMBER_CORRUPT;
    return state->block_state == ISAL_BLOCK_FINISH ? MEMBER_ENDED : MEMBER_GOES_ON;
}

Deflater *deflater_new(void) {
    return NEW(Deflater, 1);
}

void deflater_free(Deflater *deflater) {
    free(deflater);
}

uint32_t deflater_run(Deflater *deflater, Text input, Buffer *packed) {
    struct isal_zstream *stream = &deflater->stream;
    size_t room = deflate_room(input);
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf = deflater->tables;
    stream->level_buf_size = sizeof deflater->tables;
    stream->flush = FULL_FLUSH;
    stream->next_in = (uint8_t *)input.bytes;
    stream->avail_in = (uint32_t)input.length;
    stream->next_out = (uint8_t *)buffer_room(packed, room);
    stream->avail_out = (uint32_t)room;
    if (isal_deflate_stateless(stream) != COMP_OK)
        fail("ISA-L could not compress a block");
    packed->length += room - stream->avail_out;
    return crc32_gzip_refl(0, (const uint8_t *)input.bytes, input.length);
}
