#include "stream/columns.h"

#include "base/nearest.h"

static size_t find_by(const Reader *reader, Text name, bool (*same)(Text, Text)) {
    size_t found = NO_COLUMN;
    for (size_t column = 0; column < reader_width(reader); column++) {
        if (!same(reader_name(reader, column), name))
            continue;
        if (found != NO_COLUMN)
            fail("%s: columns %zu and %zu are both named '%.*s'", reader_file(reader), found + 1,
                 column + 1, SHOWN(name));
        found = column;
    }
    return found;
}

size_t column_find(const Reader *reader, Text name) {
    size_t exact = find_by(reader, name, text_equal);
    return exact != NO_COLUMN ? exact : find_by(reader, name, names_match);
}

Nearest columns_nearest(const Reader *reader, Text name) {
    Nearest nearest = {.typed = name};
    for (size_t column = 0; column < reader_width(reader); column++)
        if (reader_name(reader, column).length)
            nearest_offer(&nearest, reader_name(reader, column));
    return nearest;
}

size_t column_require(const Reader *reader, Text name) {
    size_t column = column_find(reader, name);
    if (column == NO_COLUMN) {
        Nearest nearest = columns_nearest(reader, name);
        fail("%s: there is no column '%.*s'%s", reader_file(reader), SHOWN(name),
             nearest_hint(&nearest));
    }
    return column;
}

ColumnSet columns_dotted(const Reader *reader, Text stem) {
    ColumnSet set = {0};
    size_t capacity = 0;
    for (size_t column = 0; column < reader_width(reader); column++) {
        Text rest = reader_name(reader, column);
        if (names_match(text_cut(&rest, '.'), stem) && rest.length) {
            RESERVE(set.columns, capacity, set.count + 1);
            set.columns[set.count++] = column;
        }
    }
    return set;
}

Text column_suffix(const Reader *reader, size_t column) {
    Text rest = reader_name(reader, column), stem = text_cut(&rest, '.');
    return rest.length ? rest : stem;
}
