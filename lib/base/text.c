#include "base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

bool text_starts(Text text, const char *prefix) {
    size_t length = strlen(prefix);
    return text.length >= length && text_equal((Text){text.bytes, length}, text_of(prefix));
}

bool text_ends(Text text, const char *suffix) {
    size_t length = strlen(suffix);
    return text.length >= length &&
           text_equal(text_from(text, text.length - length), text_of(suffix));
}

static bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

Text text_trim(Text text) {
    while (text.length && is_space(text.bytes[text.length - 1]))
        text.length--;
    while (text.length && is_space(text.bytes[0]))
        text = text_from(text, 1);
    return text;
}

Text text_cut(Text *rest, char separator) {
    const char *at = rest->length ? memchr(rest->bytes, separator, rest->length) : NULL;
    Text head = {rest->bytes, at ? (size_t)(at - rest->bytes) : rest->length};
    *rest = text_from(*rest, head.length + (at != NULL));
    return head;
}

Text text_word(Text *rest) {
    *rest = text_trim(*rest);
    Text word = {rest->bytes, 0};
    while (word.length < rest->length && !is_space(word.bytes[word.length]))
        word.length++;
    *rest = text_from(*rest, word.length);
    return word;
}

// The next letter that counts in a name, or -1 at its end.
static int next_letter(Text *name) {
    while (name->length) {
        unsigned char letter = name->bytes[0];
        *name = text_from(*name, 1);
        if (letter != ' ' && letter != '_' && letter != '-')
            return tolower(letter);
    }
    return -1;
}

bool names_match(Text a, Text b) {
    for (;;) {
        int letter = next_letter(&a);
        if (letter != next_letter(&b))
            return false;
        if (letter < 0)
            return true;
    }
}

// The C1 controls, U+0080 to U+009F, take two bytes in UTF-8.
static bool starts_c1_control(Text text, size_t at) {
    const unsigned char *bytes = (const unsigned char *)text.bytes;
    return at + 1 < text.length && bytes[at] == 0xC2 && (bytes[at + 1] & 0xE0) == 0x80;
}

size_t text_escape(Text text, char *out) {
    static const char hex[] = "0123456789abcdef";
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = text.bytes[i];
        if (byte < ' ' || byte == 0x7F || starts_c1_control(text, i) ||
            (i > 0 && starts_c1_control(text, i - 1))) {
            memcpy(out + length, (char[]){'\\', 'x', hex[byte >> 4], hex[byte & 15]}, 4);
            length += 4;
        } else {
            out[length++] = (char)byte;
        }
    }
    return length;
}

char *text_copy(Text text) {
    char *copy = NEW(char, text.length + 1);
    return text.length ? memcpy(copy, text.bytes, text.length) : copy;
}

char *string_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *string = NEW(char, size);
    va_start(arguments, format);
    vsnprintf(string, size, format, arguments);
    va_end(arguments);
    return string;
}
