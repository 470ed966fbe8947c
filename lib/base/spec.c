#include "base/spec.h"

#include "base/error.h"
#include "base/nearest.h"
#include "base/number.h"

#include <math.h>
#include <stdio.h>

static Text name_of(const char *text) {
    return (Text){text, strcspn(text, ":")};
}

static Text settings_of(const char *text) {
    Text rest = text_of(text);
    text_cut(&rest, ':');
    return rest;
}

static Text keys_of(const Variant *variant) {
    return text_of(variant->keys ? variant->keys : "");
}

// Finds "key" or "key=value" among settings. A bare key's value has null bytes.
static bool find_setting(Text settings, Text key, Text *value) {
    while (settings.length) {
        Text setting = text_cut(&settings, ',');
        size_t whole_length = setting.length;
        Text name = text_cut(&setting, '=');
        if (text_equal(text_trim(name), key)) {
            *value = name.length == whole_length ? (Text){0} : text_trim(setting);
            return true;
        }
    }
    return false;
}

const Variant *catalogue_find(const Catalogue *catalogue, const char *text) {
    for (const Variant *const *variant = catalogue->variants; *variant; variant++)
        if (text_equal(name_of(text), text_of((*variant)->name)))
            return *variant;
    return NULL;
}

static void check_keys(Spec spec) {
    Text keys = keys_of(spec.variant), value;
    for (Text rest = settings_of(spec.text); rest.length;) {
        Text setting = text_cut(&rest, ',');
        Text key = text_trim(text_cut(&setting, '='));
        if (!find_setting(keys, key, &value))
            fail_usage("'%s': %s has no key '%.*s'; it takes %s", spec.text, spec.variant->name,
                       SHOWN(key), keys.length ? keys.bytes : "none");
        if (find_setting(rest, key, &value))
            fail_usage("'%s': the key '%.*s' is given twice", spec.text, SHOWN(key));
    }
}

Spec spec_parse(const Catalogue *catalogue, const char *text) {
    Spec spec = {text, catalogue_find(catalogue, text)};
    if (!spec.variant) {
        Nearest nearest = {.typed = name_of(text)};
        for (const Variant *const *variant = catalogue->variants; *variant; variant++)
            nearest_offer(&nearest, text_of((*variant)->name));
        fail_usage("there is no %s '%.*s'%s", catalogue->noun, SHOWN(nearest.typed),
                   nearest_hint(&nearest));
    }
    check_keys(spec);
    return spec;
}

static bool find_value(Spec spec, const char *key, Text *value) {
    return find_setting(settings_of(spec.text), text_of(key), value) ||
           (find_setting(keys_of(spec.variant), text_of(key), value) && value->length);
}

bool spec_has(Spec spec, const char *key) {
    Text value;
    return find_value(spec, key, &value);
}

Text spec_text(Spec spec, const char *key) {
    Text value;
    if (!find_value(spec, key, &value) || !value.length)
        fail_usage("'%s': %s needs a value, as in %s:%s=...", spec.text, key, spec.variant->name,
                   key);
    return value;
}

bool spec_flag(Spec spec, const char *key) {
    Text value;
    return find_value(spec, key, &value) &&
           (!value.bytes || spec_choice(spec, key, "0|1|false|true") % 2);
}

static double number_within(Spec spec, const char *key, Text text, double least, double most) {
    double value;
    if (!parse_number(text, &value) || isinf(value) || value < least || value > most)
        fail_usage("'%s': %s is '%.*s', expected a number from %g to %g", spec.text, key,
                   SHOWN(text), least, most);
    return value;
}

double spec_number(Spec spec, const char *key, double least, double most) {
    return number_within(spec, key, spec_text(spec, key), least, most);
}

uint64_t spec_count(Spec spec, const char *key, uint64_t least, uint64_t most) {
    Text text = spec_text(spec, key);
    uint64_t count;
    if (!parse_count(text, &count) || count < least || count > most)
        fail_usage("'%s': %s is '%.*s', expected a whole number from %ju to %ju", spec.text, key,
                   SHOWN(text), (uintmax_t)least, (uintmax_t)most);
    return count;
}

size_t spec_choice(Spec spec, const char *key, const char *choices) {
    char place[256];
    snprintf(place, sizeof place, "'%.150s': %.50s", spec.text, key);
    return choose_among(choices, spec_text(spec, key), place);
}

// The '+' of an exponent, as in 1e+3, separates nothing.
static size_t item_length(Text list) {
    size_t length = 0;
    while (length < list.length &&
           (list.bytes[length] != '+' || (length && (list.bytes[length - 1] | 0x20) == 'e')))
        length++;
    return length;
}

double *spec_list(Spec spec, const char *key, double least, double most, size_t *count) {
    double *list = NULL;
    size_t capacity = 0;
    *count = 0;
    for (Text rest = spec_text(spec, key);;) {
        Text item = {rest.bytes, item_length(rest)};
        double value = number_within(spec, key, item, least, most);
        RESERVE(list, capacity, *count + 1);
        list[(*count)++] = value;
        if (item.length == rest.length)
            return list;
        rest = text_from(rest, item.length + 1);
    }
}

size_t choose_among(const char *choices, Text typed, const char *place) {
    Nearest nearest = {.typed = typed};
    size_t position = 0;
    for (Text rest = text_of(choices); rest.length; position++) {
        Text choice = text_cut(&rest, '|');
        if (text_equal(choice, typed))
            return position;
        nearest_offer(&nearest, choice);
    }
    fail_usage("%s is '%.*s', expected one of %s%s", place, SHOWN(typed), choices,
               nearest_hint(&nearest));
}
