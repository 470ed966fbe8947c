#include "world/vector_states.h"

#include "stream/list.h"

static size_t named_column(const Reader *reader, Text name, bool alone) {
    char *dotted = string_format("state.%.*s", (int)name.length, name.bytes);
    size_t column = column_find(reader, text_of(dotted));
    if (column == NO_COLUMN)
        column = column_find(reader, name);
    if (column == NO_COLUMN && alone)
        column = column_find(reader, text_of("state"));
    if (column == NO_COLUMN)
        column = column_require(reader, text_of(dotted));
    free(dotted);
    return column;
}

ColumnSet vector_state_columns(const Reader *reader, const Labels *names, const char *map) {
    ColumnSet set = {NEW(size_t, names->count), 0};
    List entries = list_of_option("--map", map);
    for (size_t i = 0; i < entries.count; i++) {
        Text columns = entries.items[i];
        if (!names_match(text_cut(&columns, '='), text_of("state")))
            continue;
        while (columns.length && set.count < names->count)
            set.columns[set.count++] = column_require(reader, text_cut(&columns, '+'));
        if (columns.length || set.count < names->count)
            fail_usage("--map: '%.*s' must name %u columns, one for each dimension of a state",
                       SHOWN(entries.items[i]), names->count);
    }
    list_free(&entries);
    for (; set.count < names->count; set.count++)
        set.columns[set.count] =
            named_column(reader, labels_text(names, (uint32_t)set.count), names->count == 1);
    return set;
}
