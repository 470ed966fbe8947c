// One line of CSV as a list, such as an option's "0,600" or "\"a,b\",c".
#pragma once

#include "base/text.h"

typedef struct {
    Text *items;
    size_t count, capacity;
    Buffer bytes;
} List;

// Replaces the items of `list`, which starts zeroed. Returns false if the quoting is bad.
bool list_split(List *list, Text line, char separator) __attribute__((warn_unused_result));

// The same for an option's value, where bad quoting or no item is a usage error. Null gives none.
List list_of_option(const char *option, const char *value);
void list_free(List *list);
