// Deflate, from zlib or, when the build finds it, from ISA-L.
#pragma once

#include "base/text.h"

#include <stdint.h>

typedef struct Inflater Inflater;
typedef struct Deflater Deflater;

typedef enum { MEMBER_GOES_ON, MEMBER_ENDED, MEMBER_CORRUPT } MemberState;

// For one gzip member, whose checksum it verifies. A reset readies it for another.
Inflater *inflater_new(void);
void inflater_reset(Inflater *inflater);
void inflater_free(Inflater *inflater);

// Consumes from `*input`. `*size` is the room in `out`, and becomes the bytes written.
MemberState inflater_run(Inflater *inflater, Text *input, char *out, size_t *size);

Deflater *deflater_new(void);
void deflater_free(Deflater *deflater);

// Appends deflate blocks that stand alone, end on a byte and are not final, so that any number of
// them can be joined. Returns the CRC-32 of `input`.
uint32_t deflater_run(Deflater *deflater, Text input, Buffer *packed);

// Room for text that deflate cannot shrink.
static inline size_t deflate_room(Text input) {
    return input.length + input.length / 8 + 1024;
}
