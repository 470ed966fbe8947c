// "name:key=value,..." with '+' inside a list: how users choose a world, strategy, sequence or
// regressor. Every mistake in one is a usage error that quotes it.
#pragma once

#include "base/text.h"

#include <stdint.h>

// The first member of anything chosen by name. A table of them, ending in null, drives look-up,
// help and tests; cast the one found back to the struct that it begins.
typedef struct {
    const char *name;
    const char *keys;    // all that it takes, with defaults, such as "size=20,seed=1"; or null
    const char *summary; // a few words for --help
} Variant;

typedef struct {
    const char *noun; // such as "strategy"
    const Variant *const *variants;
} Catalogue;

// Borrows the text that it was parsed from.
typedef struct {
    const char *text;
    const Variant *variant;
} Spec;

// The variant that `text` names, or null.
const Variant *catalogue_find(const Catalogue *catalogue, const char *text);

// Refuses an unknown name, and an unknown or repeated key.
Spec spec_parse(const Catalogue *catalogue, const char *text);

// Whether the key has a value: the user's, or else a default. "key=" in `keys` gives no default.
bool spec_has(Spec spec, const char *key);

// These refuse a key without a value, or with one out of range. A bare key is a flag that is on.
Text spec_text(Spec spec, const char *key);
bool spec_flag(Spec spec, const char *key);
double spec_number(Spec spec, const char *key, double least, double most);
uint64_t spec_count(Spec spec, const char *key, uint64_t least, uint64_t most);

// `choices` is such as "epsilon|boltzmann". Returns the position of the one chosen.
size_t spec_choice(Spec spec, const char *key, const char *choices);

// The caller frees the list.
double *spec_list(Spec spec, const char *key, double least, double most, size_t *count);

// The position of `typed` among "a|b|c", or a usage error that begins with `place`.
size_t choose_among(const char *choices, Text typed, const char *place);
