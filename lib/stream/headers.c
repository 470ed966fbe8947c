#include "stream/headers.h"

#include "base/number.h"

#include <ctype.h>

void header_names_add(HeaderNames *known, Text name) {
    double number;
    if (!name.length || parse_number(name, &number))
        return;
    RESERVE(known->names, known->capacity, known->count + 1);
    known->names[known->count++] = name;
    unsigned char first = name.bytes[0], last = name.bytes[name.length - 1];
    uint64_t endings = 1ULL << (tolower(last) & 63) | 1ULL << (toupper(last) & 63);
    known->endings[tolower(first)] |= endings;
    known->endings[toupper(first)] |= endings;
}

static bool is_name(const HeaderNames *known, Text field) {
    if (may_be_name(known, field))
        for (size_t i = 0; i < known->count; i++)
            if (names_match(field, known->names[i]))
                return true;
    return false;
}

RowKind classify_row(const HeaderNames *known, const Text *fields, const Text *header,
                     size_t width) {
    size_t same = 0;
    while (same < width && names_match(fields[same], header[same]))
        same++;
    if (same == width)
        return HEADER_REPEATED;

    double number;
    for (size_t i = 0; i < width; i++)
        if (parse_number(fields[i], &number))
            return ROW_OF_DATA;
    // A label may be a column's name, but two different names in one row are no accident.
    const Text *first_name = NULL;
    for (size_t i = 0; i < width; i++) {
        if (!is_name(known, fields[i]))
            continue;
        if (first_name && !names_match(*first_name, fields[i]))
            return HEADER_CHANGED;
        first_name = &fields[i];
    }
    return ROW_OF_DATA;
}
