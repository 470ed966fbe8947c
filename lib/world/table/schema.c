#include "world/table/schema.h"

#include "stream/field.h"
#include "stream/list.h"
#include "stream/numerals.h"

typedef enum { HOLDS_LABELS, HOLDS_NUMBERS, HOLDS_FLAGS } Contents;

static const struct {
    const char *names[4]; // its own, then others that are understood
    Contents contents;
    const char *lookalikes; // too uncertain to take, and too likely to ignore
} roles[ROLES] = {
    [ROLE_STATE] = {{"state", "from_state"}, HOLDS_LABELS, ""},
    [ROLE_ACTION] = {{"action"}, HOLDS_LABELS, "a|act"},
    [ROLE_NEXT_STATE] = {{"next_state", "to_state", "next.state"},
                         HOLDS_LABELS,
                         "next|to|new_state|state_next|next_obs|next_observation|state2|state'"},
    [ROLE_REWARD] = {{"reward"}, HOLDS_NUMBERS, "r|rew|rwd|payoff|total_reward"},
    [ROLE_PROBABILITY] = {{"probability"},
                          HOLDS_NUMBERS,
                          "p|prob|proba|probs|probabilities|percent|rate|transition_probability"},
    [ROLE_COUNT] = {{"count"}, HOLDS_NUMBERS, "n|freq|frequency|weight"},
    [ROLE_DONE] = {{"done", "terminated", "terminal"},
                   HOLDS_FLAGS,
                   "is_done|is_terminal|terminations"},
    [ROLE_TRUNCATED] = {{"truncated"}, HOLDS_FLAGS, "trunc|truncations|timeout|timeouts"},
    [ROLE_TRIAL] = {{"trial"}, HOLDS_LABELS, ""},
    [ROLE_EPISODE] = {{"episode"}, HOLDS_LABELS, ""},
    [ROLE_STEP] = {{"step"}, HOLDS_NUMBERS, ""},
    [ROLE_START] = {{"start"}, HOLDS_NUMBERS, ""},
};

static void add_column(ColumnSet *set, size_t column) {
    RESIZE(set->columns, set->count + 1);
    set->columns[set->count++] = column;
}

static void mark_used(Schema *schema, Role role) {
    for (size_t i = 0; i < schema->sets[role].count; i++)
        schema->is_used[schema->sets[role].columns[i]] = true;
}

static Role role_named(Text name) {
    Nearest nearest = {.typed = name};
    for (Role role = 0; role < ROLES; role++) {
        for (const char *const *known = roles[role].names; *known; known++) {
            if (names_match(name, text_of(*known)))
                return role;
            nearest_offer(&nearest, text_of(*known));
        }
    }
    fail_usage("--map: there is no role '%.*s'%s", SHOWN(name), nearest_hint(&nearest));
}

static void map_role(Schema *schema, Text setting) {
    if (!memchr(setting.bytes, '=', setting.length))
        fail_usage("--map: found '%.*s', expected ROLE=COLUMN", SHOWN(setting));
    Role role = role_named(text_cut(&setting, '='));
    if (schema->mapped[role])
        fail_usage("--map: %s is given twice", roles[role].names[0]);
    schema->mapped[role] = true;
    ColumnSet *set = &schema->sets[role];
    Text names = text_trim(setting);
    if (!names.length)
        return;
    size_t whole = column_find(schema->reader, names); // a name may itself hold a '+'
    if (whole != NO_COLUMN)
        add_column(set, whole);
    else if (role <= ROLE_NEXT_STATE)
        *set = columns_dotted(schema->reader, names);
    for (bool is_list = set->count == 0; is_list && names.length;)
        add_column(set, column_require(schema->reader, text_trim(text_cut(&names, '+'))));
    if (set->count > 1 && roles[role].contents != HOLDS_LABELS)
        fail_usage("--map: %s takes one column", roles[role].names[0]);
    mark_used(schema, role);
}

static size_t find_unused(const Schema *schema, const char *name) {
    size_t column = column_find(schema->reader, text_of(name));
    return column != NO_COLUMN && schema->is_used[column] ? NO_COLUMN : column;
}

static void find_role(Schema *schema, Role role) {
    ColumnSet *set = &schema->sets[role];
    for (const char *const *name = roles[role].names; *name && !set->count; name++) {
        size_t column = find_unused(schema, *name);
        if (column != NO_COLUMN)
            add_column(set, column);
        else if (role <= ROLE_NEXT_STATE)
            *set = columns_dotted(schema->reader, text_of(*name));
    }
    mark_used(schema, role);
}

// Beside `terminated`, Gymnasium's users keep a `done` that is set at a time limit too.
static void prefer_terminated(Schema *schema) {
    size_t done = find_unused(schema, "done"), terminated = find_unused(schema, "terminated");
    if (terminated == NO_COLUMN)
        terminated = find_unused(schema, "terminal");
    if (schema->mapped[ROLE_DONE] || done == NO_COLUMN || terminated == NO_COLUMN)
        return;
    add_column(&schema->sets[ROLE_DONE], terminated);
    if (!schema->mapped[ROLE_TRUNCATED] && find_unused(schema, "truncated") == NO_COLUMN)
        add_column(&schema->sets[ROLE_TRUNCATED], done);
    mark_used(schema, ROLE_DONE);
    mark_used(schema, ROLE_TRUNCATED);
}

// Puts next_state.y under state.y, wherever it stands in the header.
static void align_next_state(Schema *schema) {
    const Reader *reader = schema->reader;
    const ColumnSet *state = &schema->sets[ROLE_STATE], *next = &schema->sets[ROLE_NEXT_STATE];
    if (next->count && next->count != state->count)
        fail("%s: state has %zu columns, but next_state has %zu", reader_file(reader), state->count,
             next->count);
    bool by_name =
        next->count > 1 && !schema->mapped[ROLE_STATE] && !schema->mapped[ROLE_NEXT_STATE];
    for (size_t i = 0; by_name && i < state->count; i++) {
        Text suffix = column_suffix(reader, state->columns[i]);
        size_t at = i;
        while (at < next->count && !names_match(suffix, column_suffix(reader, next->columns[at])))
            at++;
        if (at == next->count)
            fail("%s: there is no column 'next_state.%.*s'", reader_file(reader), SHOWN(suffix));
        size_t found = next->columns[at];
        next->columns[at] = next->columns[i];
        next->columns[i] = found;
    }
}

static ColumnSet join_sets(const Schema *schema, Role first, Role last) {
    ColumnSet joined = {0};
    for (Role role = first; role <= last; role++)
        for (size_t i = 0; i < schema->sets[role].count; i++)
            add_column(&joined, schema->sets[role].columns[i]);
    return joined;
}

Schema schema_find(Reader *reader, const char *map) {
    Schema schema = {.reader = reader, .is_used = NEW(bool, reader_width(reader))};
    List settings = list_of_option("--map", map);
    for (size_t i = 0; i < settings.count; i++)
        map_role(&schema, settings.items[i]);
    list_free(&settings);
    prefer_terminated(&schema);
    for (Role role = 0; role < ROLES; role++) {
        if (!schema.mapped[role])
            find_role(&schema, role);
        for (const char *const *name = roles[role].names; *name && role <= ROLE_PROBABILITY; name++)
            reader_expect_name(reader, *name);
    }
    if (!schema.sets[ROLE_STATE].count) {
        Nearest nearest = columns_nearest(reader, text_of("state"));
        fail("%s: there is no column 'state'%s; a world's can be named with --map state=COLUMN",
             reader_file(reader), nearest_hint(&nearest));
    }
    align_next_state(&schema);
    for (Role role = 0; role < ROLES; role++)
        schema.column[role] = schema.sets[role].count ? schema.sets[role].columns[0] : NO_COLUMN;
    schema.parts = join_sets(&schema, ROLE_STATE, ROLE_NEXT_STATE);
    schema.ids = join_sets(&schema, ROLE_TRIAL, ROLE_EPISODE);
    return schema;
}

void schema_free(Schema *schema) {
    for (Role role = 0; role < ROLES; role++)
        free(schema->sets[role].columns);
    free(schema->parts.columns);
    free(schema->ids.columns);
    free(schema->is_used);
}

// Of a column's first rows: those that lack the contents, and those with a fraction.
typedef struct {
    size_t strays, fractions;
} Preview;

static Preview preview_of(const Reader *reader, size_t column, Contents contents) {
    Preview preview = {0};
    for (size_t row = 0; contents != HOLDS_LABELS && row < reader_preview_count(reader); row++) {
        Text field = reader_preview(reader, row)[column];
        double value;
        int last_digit;
        bool is_number = parse_local_number(field, &value, &last_digit);
        bool is_flag = is_number ? value == 0 || value == 1 : field_is_flag_word(field);
        preview.strays +=
            !field_is_missing(field) && !(contents == HOLDS_FLAGS ? is_flag : is_number);
        preview.fractions += is_number && value != floor(value);
    }
    return preview;
}

// A few words among measurements are bad cells, which reading them as a vector then refuses.
bool schema_is_vector(const Schema *schema, Role role) {
    const ColumnSet *set = &schema->sets[role];
    size_t rows = reader_preview_count(schema->reader);
    Preview most = {0};
    for (size_t i = 0; i < set->count; i++) {
        Text name = reader_name(schema->reader, set->columns[i]);
        if (set->count == 1 && (schema->mapped[role] || !memchr(name.bytes, '.', name.length)))
            return false;
        Preview own = preview_of(schema->reader, set->columns[i], HOLDS_NUMBERS);
        most = (Preview){MAX(most.strays, own.strays), MAX(most.fractions, own.fractions)};
    }
    bool is_measured = 2 * most.fractions > rows && most.strays <= (rows + 9) / 10;
    return set->count > 0 && (most.strays == 0 || is_measured);
}

size_t schema_next_unused(const Schema *schema, size_t column) {
    for (; column < reader_width(schema->reader); column++)
        if (reader_name(schema->reader, column).length && !schema->is_used[column])
            return column;
    return NO_COLUMN;
}

// A slip or two of the keys, or the name with something added: "rewards", "Reward (USD)".
static bool resembles(Text name, Text known) {
    if (edit_distance(name, known) <= (known.length > 5 ? 2 : 1))
        return true;
    return name.length > known.length && names_match((Text){name.bytes, known.length}, known) &&
           (strchr(" ([", name.bytes[known.length]) || name.length <= known.length + 3);
}

static bool looks_meant_for(Text name, Role role) {
    for (const char *const *known = roles[role].names; *known; known++)
        if (resembles(name, text_of(*known)))
            return true;
    for (Text rest = text_of(roles[role].lookalikes); rest.length;)
        if (names_match(name, text_cut(&rest, '|')))
            return true;
    return false;
}

void schema_refuse_misspelt(const Schema *schema, Role role, bool takes_map) {
    if (schema_has(schema, role) || schema->mapped[role])
        return;
    const char *wanted = roles[role].names[0];
    for (size_t column = 0; (column = schema_next_unused(schema, column)) != NO_COLUMN; column++) {
        Text name = reader_name(schema->reader, column);
        if (!looks_meant_for(name, role) ||
            preview_of(schema->reader, column, roles[role].contents).strays)
            continue;
        if (!takes_map)
            fail("%s: there is no column '%s', but '%.*s' looks like one: rename or remove it",
                 reader_file(schema->reader), wanted, SHOWN(name));
        fail("%s: there is no column '%s', but '%.*s' looks like one: give --map '%s=%.*s' to "
             "use it, or --map %s= to do without",
             reader_file(schema->reader), wanted, SHOWN(name), wanted, SHOWN(name), wanted);
    }
}

static inline void append_part(Buffer *label, Text part, bool is_first) {
    label->length = is_first ? 0 : label->length;
    char *end = buffer_room(label, 2 * part.length + 1);
    if (!is_first)
        *end++ = '+';
    for (size_t i = 0; i < part.length; i++) {
        if (part.bytes[i] == '+' || part.bytes[i] == '\\')
            *end++ = '\\';
        *end++ = part.bytes[i];
    }
    label->length = (size_t)(end - label->bytes);
}

Text join_label(const Text *parts, size_t count, Buffer *scratch) {
    if (count == 1)
        return parts[0];
    for (size_t i = 0; i < count; i++)
        append_part(scratch, parts[i], i == 0);
    return buffer_text(scratch);
}

Text schema_label(const Schema *schema, const Row *row, Role role, Buffer *scratch) {
    const ColumnSet *set = &schema->sets[role];
    if (set->count <= 1)
        return set->count ? row->fields[set->columns[0]] : text_of("");
    for (size_t i = 0; i < set->count; i++)
        append_part(scratch, row->fields[set->columns[i]], i == 0);
    return buffer_text(scratch);
}
