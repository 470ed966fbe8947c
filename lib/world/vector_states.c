#include "world/vector_states.h"

#include "base/number.h"
#include "stream/field.h"
#include "stream/list.h"

#include <math.h>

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

typedef struct {
    VectorStarts starts;
    size_t state_capacity, weight_capacity;
    ColumnSet state;
    size_t probability;
} StartFile;

static void add_start(void *context, const Row *row) {
    StartFile *file = context;
    VectorStarts *starts = &file->starts;
    RESERVE(starts->states, file->state_capacity, (starts->count + 1) * file->state.count);
    RESERVE(starts->weights, file->weight_capacity, starts->count + 1);
    for (size_t i = 0; i < file->state.count; i++)
        starts->states[starts->count * file->state.count + i] =
            field_number(row, file->state.columns[i]);
    starts->weights[starts->count] =
        file->probability == NO_COLUMN ? 1 : field_weight(row, file->probability);
    starts->count += starts->weights[starts->count] > 0;
}

static VectorStarts read_starts(const Labels *names, const char *path) {
    Reader *reader = reader_open(source_open(path), NULL, 0, NULL);
    StartFile file = {.state = vector_state_columns(reader, names, NULL),
                      .probability = column_find(reader, text_of("probability"))};
    reader_each(reader, add_start, &file);
    if (file.starts.count == 0)
        fail("%s: found no start, expected a row with a probability above 0", reader_file(reader));
    free(file.state.columns);
    reader_close(reader);
    return file.starts;
}

static VectorStarts parse_start(const Labels *names, const char *from) {
    VectorStarts starts = {1, NEW(double, names->count), NEW(double, 1)};
    starts.weights[0] = 1;
    List numbers = list_of_option("--from", from);
    for (size_t i = 0; i < numbers.count; i++)
        if (numbers.count != names->count || !parse_number(numbers.items[i], &starts.states[i]) ||
            !isfinite(starts.states[i]))
            fail_usage("--from: found '%s', expected %u numbers, one for each dimension of a state",
                       from, names->count);
    list_free(&numbers);
    return starts;
}

VectorStarts vector_starts(const Labels *names, const char *from, const char *file) {
    return from ? parse_start(names, from) : file ? read_starts(names, file) : (VectorStarts){0};
}

void vector_starts_free(VectorStarts *starts) {
    free(starts->states);
    free(starts->weights);
}
