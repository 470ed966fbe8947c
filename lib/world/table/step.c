#include "world/table/step.h"

#include "base/hints.h"
#include "base/number.h"
#include "base/random.h"
#include "stream/field.h"

// An ISO date and time, as a number that rises with it: 2024-03-01 12:30 is 20240301123000.
static bool parse_date(Text text, double *time) {
    static const char pattern[] = "0000-00-00 00:00:00";
    size_t length = text.length - (text.bytes[text.length - 1] == 'Z');
    if (length != 7 && length != 10 && length != 16 && length != 19)
        return false;
    char full[sizeof pattern];
    memcpy(memcpy(full, pattern, sizeof pattern), text.bytes, length);
    int64_t digits = 0;
#pragma GCC unroll 19
    for (size_t i = 0; i + 1 < sizeof pattern; i++) {
        if (pattern[i] == '0' && (unsigned char)(full[i] - '0') <= 9)
            digits = 10 * digits + (full[i] - '0');
        else if (full[i] != pattern[i] && !(i == 10 && full[i] == 'T'))
            return false;
    }
    *time = (double)digits;
    return true;
}

static double read_time(const Row *row, size_t column) {
    Text field = row->fields[column];
    double time;
    if (!(field.length > 4 && field.bytes[4] == '-' && parse_date(field, &time)) &&
        !field_try_number(row, column, &time, NULL))
        fail_field(row, column, "a number, or a date such as 2024-03-01");
    return time;
}

static inline uint64_t hash_ids(const Row *row, const ColumnSet *set) {
    uint64_t hash = 0;
    for (size_t i = 0; i < set->count; i++) {
        Text id = row->fields[set->columns[i]];
        if (!id.length)
            fail_field(row, set->columns[i], "an id on every row");
        hash = mix_bits(hash) + field_key(row, set->columns[i]).hash;
    }
    return hash;
}

// The first of the role's columns that is empty, or, if `takes_na`, spelt like NA.
static inline size_t missing_column(const Row *row, const ColumnSet *set, bool takes_na) {
    for (size_t i = 0; i < set->count; i++) {
        Text field = row->fields[set->columns[i]];
        if (!field.length || (takes_na && field_is_missing(field)))
            return set->columns[i];
    }
    return NO_COLUMN;
}

static inline bool lacks_state(const Row *row, size_t column, MissingRule missing,
                               bool has_vectors) {
    if (column == NO_COLUMN || (missing == MISSING_LABEL && !has_vectors))
        return false;
    if (missing != MISSING_GAP)
        fail_field(
            row, column,
            has_vectors
                ? "a number; give --missing gap to break the episode there"
                : "a state; give --missing gap to break the episode there, or --missing label to "
                  "make it a state of its own");
    return true;
}

static inline bool read_flag(const Row *row, size_t column, bool may_be_missing) {
    return column != NO_COLUMN && !(may_be_missing && field_is_missing(row->fields[column])) &&
           field_flag(row, column);
}

INLINED void decode_flags(const Schema *schema, const Row *row, bool may_be_missing, Step *step) {
    step->done = read_flag(row, schema->column[ROLE_DONE], may_be_missing);
    step->truncated = read_flag(row, schema->column[ROLE_TRUNCATED], may_be_missing) && !step->done;
}

static inline void decode_numbers(const Schema *schema, const Row *row, bool may_lack_reward,
                                  Step *step) {
    const size_t *column = schema->column;
    if (column[ROLE_REWARD] != NO_COLUMN)
        step->reward = may_lack_reward && field_is_missing(row->fields[column[ROLE_REWARD]])
                           ? NAN
                           : field_number(row, column[ROLE_REWARD]);
    if (column[ROLE_START] != NO_COLUMN && row->fields[column[ROLE_START]].length)
        step->start = field_is_flag_word(row->fields[column[ROLE_START]])
                          ? field_flag(row, column[ROLE_START])
                          : field_weight(row, column[ROLE_START]);
    if (column[ROLE_PROBABILITY] != NO_COLUMN) {
        int last_digit = 0;
        step->weight = field_probability(row, column[ROLE_PROBABILITY], &last_digit);
        step->last_digit = (int16_t)MIN(MAX(last_digit, EXACT_DIGITS), 0);
        return;
    }
    if (column[ROLE_COUNT] != NO_COLUMN)
        step->weight = field_weight(row, column[ROLE_COUNT]);
    if (column[ROLE_STEP] != NO_COLUMN)
        step->time = read_time(row, column[ROLE_STEP]);
    step->episode = hash_ids(row, &schema->ids);
}

// For a row in which a state or the action is empty, or spelt like NA. Returns whether its reward
// may be missing too.
static bool decode_gaps(const Schema *schema, MissingRule missing, bool has_vectors, const Row *row,
                        Step *step) {
    const ColumnSet *sets = schema->sets;
    bool derives = !schema_has(schema, ROLE_NEXT_STATE);
    bool takes_na = derives || has_vectors || missing == MISSING_GAP;
    size_t no_action = missing_column(row, &sets[ROLE_ACTION], derives && missing != MISSING_LABEL);
    step->lacks_action = no_action != NO_COLUMN;
    step->lacks_state =
        lacks_state(row, missing_column(row, &sets[ROLE_STATE], takes_na), missing, has_vectors);
    if (step->lacks_action && !derives && !step->lacks_state)
        fail_field(row, no_action, "an action");
    decode_flags(schema, row, step->lacks_state || step->lacks_action, step);

    size_t no_next = missing_column(row, &sets[ROLE_NEXT_STATE], takes_na);
    step->lacks_next =
        step->done ? no_next != NO_COLUMN : lacks_state(row, no_next, missing, has_vectors);
    step->next_may_be_missing = !derives && !step->done && missing == MISSING_REFUSED &&
                                field_is_missing(row->fields[schema->column[ROLE_NEXT_STATE]]);
    return step_has_gap(step);
}

void step_decode(const Schema *schema, MissingRule missing, bool has_vectors, const Row *row,
                 Step *step) {
    *step = (Step){.weight = 1};
    bool may_lack_reward = !schema_has(schema, ROLE_NEXT_STATE);
    if (RARELY(missing_column(row, &schema->parts, true) != NO_COLUMN))
        may_lack_reward |= decode_gaps(schema, missing, has_vectors, row, step);
    else
        decode_flags(schema, row, false, step);
    decode_numbers(schema, row, may_lack_reward, step);
}
