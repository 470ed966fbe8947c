#include "stream/field.h"

#include "base/number.h"
#include "stream/numerals.h"

void fail_field(const Row *row, size_t column, const char *expected) {
    Text name = reader_name(row->reader, column), field = row->fields[column];
    if (!field.length)
        fail_at(row->place, "column '%.*s': found nothing, expected %s", SHOWN(name), expected);
    fail_at(row->place, "column '%.*s': found '%.*s', expected %s", SHOWN(name), SHOWN(field),
            expected);
}

static bool is_letter(char c) {
    return (unsigned char)((c | 0x20) - 'a') < 26;
}

// Up to seven bytes as one word, with letters in lower case. Anything longer gives 0.
static uint64_t folded(Text text) {
    uint64_t word = 0;
    for (size_t i = 0; i < text.length && text.length < sizeof word; i++)
        word |= (uint64_t)(unsigned char)(text.bytes[i] | (is_letter(text.bytes[i]) ? 0x20 : 0))
                << 8 * i;
    return word;
}

typedef char Spelling[8];

static bool is_among(Text field, const Spelling *spellings) {
    uint64_t word = folded(field);
    bool found = false;
    for (; **spellings; spellings++)
        found |= memcmp(spellings, &word, sizeof word) == 0;
    return found;
}

bool is_spelt_missing(Text field) {
    static const Spelling spellings[] = {"na", "n/a", "#n/a", "<na>", "nan", "null", ""};
    return is_among(field, spellings);
}

bool field_try_any_number(const Row *row, size_t column, double *value, int *last_digit) {
    Text field = row->fields[column];
    if (!field.length || (is_letter(field.bytes[0]) && (field.bytes[0] | 0x20) != 'i')) // inf
        return false;
    DecimalMark decimal = row->marks[column];
    if (decimal.mark == '.' && parse_printed_number(field, '.', value, last_digit))
        return true;
    char mark = doubtful_mark(field);
    if (mark && mark != decimal.mark && decimal.is_shown)
        return parse_grouped_number(field, value, last_digit);
    if (mark && mark != decimal.mark)
        fail_field(row, column,
                   mark == '.'
                       ? "a number that reads one way: its '.' may mark decimals or thousands"
                       : "a number that reads one way: its ',' may mark decimals or thousands");
    return parse_local_number(field, value, last_digit);
}

double field_weight(const Row *row, size_t column) {
    double value = field_number(row, column);
    if (value < 0)
        fail_field(row, column, "a number of at least 0");
    return value;
}

static const Spelling TRUE_WORDS[] = {"true", "t", "yes", "y", ""};
static const Spelling FALSE_WORDS[] = {"false", "f", "no", "n", ""};

bool field_is_flag_word(Text field) {
    return is_among(text_trim(field), TRUE_WORDS) || is_among(text_trim(field), FALSE_WORDS);
}

bool field_any_flag(const Row *row, size_t column) {
    Text word = text_trim(row->fields[column]);
    if (is_among(word, FALSE_WORDS))
        return false;
    double value = 1;
    if (!is_among(word, TRUE_WORDS) &&
        (!field_try_number(row, column, &value, NULL) || (value != 0 && value != 1)))
        fail_field(row, column, "0, 1, true or false");
    return value == 1;
}

double field_probability(const Row *row, size_t column, int *last_digit) {
    double value;
    if (!field_try_number(row, column, &value, last_digit) || value < 0 || isinf(value))
        fail_field(row, column, "a probability");
    return value;
}
