#include "stream/numerals.h"

#include "base/number.h"

enum { GROUP = 3, LONGEST_GROUPED = 64 };

// Signs that spreadsheets print in some languages, in UTF-8, and the plain ones that they stand
// for.
static const struct {
    const char *typeset;
    char plain;
} SIGNS[] = {{"\u2212", '-'}, {"\u00A0", ' '}, {"\u202F", ' '}, {"\u2009", ' '}, {"\u2019", '\''}};

typedef struct {
    char bytes[LONGEST_GROUPED];
} Room;

// Trimmed, and with plain signs. It may be written in `room`.
static Text plainly(Text text, Room *room) {
    size_t length = 0;
    if (text.length > sizeof *room)
        return text_trim(text);
    for (size_t size; text.length; text = text_from(text, size), length++) {
        room->bytes[length] = text.bytes[0];
        size = 1;
        for (size_t i = 0; text.bytes[0] & 0x80 && i < COUNT_OF(SIGNS); i++) {
            if (text_starts(text, SIGNS[i].typeset)) {
                room->bytes[length] = SIGNS[i].plain;
                size = strlen(SIGNS[i].typeset);
            }
        }
    }
    return text_trim((Text){room->bytes, length});
}

static size_t digit_run(Text text, size_t at) {
    size_t start = at;
    while (at < text.length && text.bytes[at] >= '0' && text.bytes[at] <= '9')
        at++;
    return at - start;
}

// How far a number runs in groups of thousands, such as 12,345,678, and the mark between them.
static size_t grouped_length(Text text, char *mark, size_t *groups) {
    size_t at = text_starts(text, "-") || text_starts(text, "+"), run = digit_run(text, at);
    *groups = 0;
    if (run == 0 || run > GROUP || text.bytes[at] == '0' || at + run == text.length)
        return 0;
    at += run;
    *mark = text.bytes[at];
    for (; at < text.length && text.bytes[at] == *mark && digit_run(text, at + 1) == GROUP;
         ++*groups)
        at += 1 + GROUP;
    return *groups && (*mark == '.' || *mark == ',' || *mark == ' ' || *mark == '\'') ? at : 0;
}

char doubtful_mark(Text text) {
    char mark = 0;
    size_t groups;
    Room room;
    text = plainly(text, &room);
    bool one_group = grouped_length(text, &mark, &groups) == text.length && groups == 1;
    return one_group && (mark == '.' || mark == ',') ? mark : 0;
}

// Each returns the decimal mark that it read by, or 0 if there is no number.
static char read_grouped(Text text, double *value, int *last_digit) {
    char mark = 0, plain[LONGEST_GROUPED];
    size_t groups, grouped = grouped_length(text, &mark, &groups), length = 0;
    if (!grouped || text.length > sizeof plain)
        return 0;
    for (size_t i = 0; i < text.length; i++)
        if (i >= grouped || text.bytes[i] != mark)
            plain[length++] = text.bytes[i];
    for (const char *point = ".,"; *point; point++)
        if (*point != mark &&
            parse_printed_number((Text){plain, length}, *point, value, last_digit))
            return *point;
    return 0;
}

static char read_local(Text text, double *value, int *last_digit) {
    Room room;
    text = plainly(text, &room);
    for (const char *point = ".,"; *point; point++)
        if (parse_printed_number(text, *point, value, last_digit))
            return *point;
    return read_grouped(text, value, last_digit);
}

bool parse_grouped_number(Text text, double *value, int *last_digit) {
    Room room;
    return read_grouped(plainly(text, &room), value, last_digit);
}

char certain_mark(Text text) {
    double value;
    int last_digit;
    if (!memchr(text.bytes, '.', text.length) && !memchr(text.bytes, ',', text.length))
        return 0;
    char point = doubtful_mark(text) ? 0 : read_local(text, &value, &last_digit);
    return point && memchr(text.bytes, point, text.length) ? point : 0;
}

bool parse_local_number(Text text, double *value, int *last_digit) {
    return parse_printed_number(text, '.', value, last_digit) ||
           read_local(text, value, last_digit);
}
