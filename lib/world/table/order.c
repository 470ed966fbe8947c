#include "world/table/order.h"

#include "base/number.h"

static void check_episodes_are_told_apart(const Schema *schema) {
    size_t unused = schema_next_unused(schema, 0);
    if (unused == NO_COLUMN || schema_has(schema, ROLE_EPISODE) || schema_has(schema, ROLE_TRIAL))
        return;
    const char *file = reader_file(schema->reader);
    Text name = reader_name(schema->reader, unused);
    if (!schema_has(schema, ROLE_DONE) && !schema_has(schema, ROLE_TRUNCATED))
        fail("%s: it has no next_state, episode or done, so its rows may be one sequence or many: "
             "give "
             "--sequence, or --map episode=COLUMN if a column such as '%.*s' tells them apart",
             file, SHOWN(name));
    note(
        "%s: each episode is taken to end before the next begins; if a column such as '%.*s' tells "
        "them apart, give --map episode=COLUMN",
        file, SHOWN(name));
}

static bool is_named_as_time(Text name) {
    for (Text rest = text_of("t|time|timestep|timestamp|date|day|week|month|year|visit");
         rest.length;)
        if (names_match(name, text_cut(&rest, '|')))
            return true;
    return false;
}

// By value, or as text where that sorts by time, as an ISO date does. Otherwise 0.
static int compare_times(Text a, Text b) {
    double first, second;
    if (parse_number(a, &first) && parse_number(b, &second))
        return (first > second) - (first < second);
    return a.length == b.length && a.length > 4 && a.bytes[4] == '-'
               ? memcmp(a.bytes, b.bytes, a.length)
               : 0;
}

static bool only_falls(const Schema *schema, size_t column) {
    size_t id = schema->column[schema_has(schema, ROLE_EPISODE) ? ROLE_EPISODE : ROLE_TRIAL],
           falls = 0;
    for (size_t row = 1; row < reader_preview_count(schema->reader); row++) {
        const Text *before = reader_preview(schema->reader, row - 1),
                   *after = reader_preview(schema->reader, row);
        int order = id == NO_COLUMN || text_equal(before[id], after[id])
                        ? compare_times(before[column], after[column])
                        : 0;
        if (order < 0)
            return false;
        falls += order > 0;
    }
    return falls > 0;
}

void check_row_order(const Schema *schema, bool one_sequence) {
    if (schema_has(schema, ROLE_NEXT_STATE))
        return;
    if (!one_sequence)
        check_episodes_are_told_apart(schema);
    if (schema_has(schema, ROLE_STEP) || schema->mapped[ROLE_STEP])
        return;
    for (size_t column = 0; (column = schema_next_unused(schema, column)) != NO_COLUMN; column++) {
        Text name = reader_name(schema->reader, column);
        if (is_named_as_time(name) && only_falls(schema, column))
            fail("%s: column '%.*s' falls, so the rows seem to be newest first: sort them oldest "
                 "first, or give --map step= if they are",
                 reader_file(schema->reader), SHOWN(name));
    }
}
