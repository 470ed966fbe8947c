// Borrowed text, growing buffers, and the comparisons that names need.
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <string.h>

// Not terminated, and not owned.
typedef struct {
    const char *bytes;
    size_t length;
} Text;

// The arguments of a "%.*s" in a message, cut to a length that suits one.
#define SHOWN(text) (int)MIN((text).length, 80), (text).bytes

static inline Text text_of(const char *string) {
    return (Text){string, strlen(string)};
}

static inline bool text_equal(Text a, Text b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.bytes, b.bytes, a.length) == 0);
}

static inline Text text_from(Text text, size_t start) {
    return (Text){text.bytes + start, text.length - start};
}

bool text_starts(Text text, const char *prefix);
bool text_ends(Text text, const char *suffix);
Text text_trim(Text text);

// Returns what precedes the first `separator`, or all, and leaves `*rest` at what follows it.
Text text_cut(Text *rest, char separator);

// The same for the next run of anything but white space. It is empty when there is no more.
Text text_word(Text *rest);

// Equal but for case, spaces, '_' and '-'.
bool names_match(Text a, Text b);

// Copies `text` with control characters spelt as \xNN, so that a terminal obeys none of it.
// `out` needs ESCAPE_GROWTH times the length. Returns the bytes written.
enum { ESCAPE_GROWTH = 4 };
size_t text_escape(Text text, char *out);

// A terminated copy, and printf into one. The caller frees them.
char *text_copy(Text text) ALLOCATOR;
char *string_format(const char *format, ...) ALLOCATOR __attribute__((format(printf, 1, 2)));

// Empty when zeroed. Release with free(buffer.bytes).
typedef struct {
    char *bytes;
    size_t length, capacity;
} Buffer;

// Returns the end of the buffer, with room for `more` bytes after it.
static inline char *buffer_room(Buffer *buffer, size_t more) {
    RESERVE(buffer->bytes, buffer->capacity, buffer->length + more + 1);
    return buffer->bytes + buffer->length;
}

static inline void buffer_append(Buffer *buffer, Text text) {
    char *end = buffer_room(buffer, text.length);
    if (text.length)
        memcpy(end, text.bytes, text.length);
    buffer->length += text.length;
}

static inline Text buffer_text(const Buffer *buffer) {
    return (Text){buffer->bytes ? buffer->bytes : "", buffer->length};
}
