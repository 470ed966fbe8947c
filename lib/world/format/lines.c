#include "world/format/lines.h"

#include "base/number.h"
#include "stream/reader.h"

#include <math.h>

static inline bool is_space(char byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

// Passes over that many bytes, and the spaces after them.
static inline Text take(Lines *lines, size_t length) {
    Text rest = lines->rest;
    size_t end = length;
    while (end < rest.length && is_space(rest.bytes[end]))
        end++;
    lines->rest = text_from(rest, end);
    return (Text){rest.bytes, length};
}

bool lines_next(Lines *lines) {
    while (source_line(lines->source, &lines->rest)) {
        while (lines->rest.length && is_space(lines->rest.bytes[lines->rest.length - 1]))
            lines->rest.length--;
        take(lines, 0);
        if (lines->rest.length)
            return true;
    }
    return false;
}

Text lines_word(Lines *lines) {
    size_t length = 0;
    while (length < lines->rest.length && !is_space(lines->rest.bytes[length]))
        length++;
    return take(lines, length);
}

bool lines_skip_word(Lines *lines, const char *word) {
    Text rest = lines->rest;
    size_t length = 0;
    while (word[length] && length < rest.length && rest.bytes[length] == word[length])
        length++;
    if (word[length] || (length < rest.length && !is_space(rest.bytes[length])))
        return false;
    take(lines, length);
    return true;
}

bool lines_skip_mark(Lines *lines, char mark) {
    bool found = lines->rest.length && lines->rest.bytes[0] == mark;
    take(lines, found);
    return found;
}

uint32_t lines_take_index(Lines *lines, uint32_t limit, const char *expected) {
    const char *start = lines->rest.bytes, *at = start, *end = start + lines->rest.length;
    uint64_t index = 0;
    for (; at < end && (unsigned char)(*at - '0') <= 9 && index < limit; at++)
        index = 10 * index + (uint64_t)(*at - '0');
    Text word = {start, (size_t)(at - start)};
    bool plain = at > start && (at == end || is_space(*at) || *at == ':' || *at == '=');
    if (plain)
        take(lines, word.length);
    else // such as R's 1e+05
        word = lines_word(lines);
    if ((!plain && !parse_count(word, &index)) || index >= limit)
        lines_fail(lines, word, expected);
    return (uint32_t)index;
}

double lines_take_number(Lines *lines, const char *expected) {
    Text word = lines_word(lines);
    double value;
    if (!parse_number(word, &value) || !isfinite(value))
        lines_fail(lines, word, expected);
    return value;
}

void lines_take_end(Lines *lines) {
    if (lines->rest.length)
        lines_fail(lines, lines_word(lines), "the end of the line");
}

void lines_fail(const Lines *lines, Text found, const char *expected) {
    Place place = {source_name(lines->source), source_line_number(lines->source)};
    if (!found.length)
        fail_at(place, "found nothing more, expected %s", expected);
    fail_at(place, "found '%.*s', expected %s", SHOWN(found), expected);
}
