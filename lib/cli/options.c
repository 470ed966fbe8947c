#include "cli/options.h"

#include "base/nearest.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>

enum { OPERAND = 1, FIRST_LONG = 256 };

static void check_range(const Option *option, const char *text, bool parsed, double value) {
    const char *kind = option->count ? "a whole number" : "a number";
    if (parsed && isfinite(value) && value >= option->least &&
        (option->most == 0 || value <= option->most))
        return;
    if (option->most != 0 && option->most < 1e18)
        fail_usage("--%s is '%s', expected %s from %.15g to %.15g", option->name, text, kind,
                   option->least, option->most);
    if (option->least > -1e18)
        fail_usage("--%s is '%s', expected %s of at least %.15g", option->name, text, kind,
                   option->least);
    fail_usage("--%s is '%s', expected %s", option->name, text, kind);
}

static void apply(const Option *option, const char *text) {
    if (option->flag) {
        *option->flag = true;
    } else if (option->text) {
        *option->text = text;
    } else if (option->repeated) {
        RESIZE(option->repeated->values, option->repeated->count + 1);
        option->repeated->values[option->repeated->count++] = text;
    } else if (option->number) {
        bool parsed = parse_number(text_of(text), option->number);
        check_range(option, text, parsed, *option->number);
    } else if (option->count) {
        bool parsed = parse_count(text_of(text), option->count);
        check_range(option, text, parsed, (double)*option->count);
    } else {
        char place[64];
        snprintf(place, sizeof place, "--%s", option->name);
        *option->choice = choose_among(option->value, text_of(text), place);
    }
}

static Text typed_name(const char *word) {
    word += strspn(word, "-");
    return (Text){word, strcspn(word, "=")};
}

static _Noreturn void fail_unknown(const Option *options, size_t count, const char *word) {
    Nearest nearest = {.typed = typed_name(word)};
    for (size_t i = 0; i < count; i++) {
        if (text_starts(text_of(word), "--") && text_equal(nearest.typed, text_of(options[i].name)))
            fail_usage("--%s takes no value", options[i].name);
        nearest_offer(&nearest, text_of(options[i].name));
    }
    fail_usage("there is no option '%s'%s; see --help", word, nearest_hint(&nearest));
}

static size_t find_option(const Option *options, size_t count, int code, const char *word) {
    if (code == ':')
        fail_usage("%s needs a value", word);
    // An abbreviation would stop working, or change its meaning, when an option is added.
    if (code >= FIRST_LONG &&
        text_equal(typed_name(word), text_of(options[code - FIRST_LONG].name)))
        return (size_t)(code - FIRST_LONG);
    for (size_t i = 0; i < count; i++)
        if (options[i].letter == code)
            return i;
    fail_unknown(options, count, word);
}

size_t options_apply(const Option *options, size_t count, int argc, char **argv) {
    struct option *names = NEW(struct option, count + 1);
    char *letters = NEW(char, 2 * count + 3), *end = stpcpy(letters, "-:");
    for (size_t i = 0; i < count; i++) {
        names[i] = (struct option){options[i].name, !options[i].flag, NULL, FIRST_LONG + (int)i};
        if (options[i].letter)
            *end++ = options[i].letter;
        if (options[i].letter && !options[i].flag)
            *end++ = ':';
    }
    bool *given = NEW(bool, count);
    size_t operands = 0;
    for (int word = 1, code; (code = getopt_long(argc, argv, letters, names, NULL)) != -1;
         word = optind) {
        if (code == OPERAND) {
            argv[operands++] = optarg;
            continue;
        }
        size_t i = find_option(options, count, code, argv[word]);
        if (given[i] && options[i].text) // the first list or file would be lost without a word
            fail_usage("--%s is given twice", options[i].name);
        given[i] = true;
        apply(&options[i], optarg);
    }
    while (optind < argc)
        argv[operands++] = argv[optind++];
    free(given);
    free(letters);
    free(names);
    return operands;
}
