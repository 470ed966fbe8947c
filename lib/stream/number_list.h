// An option's list of numbers, such as "0.5,0.9".
#pragma once

#include <stddef.h>

typedef struct {
    double *numbers; // the caller frees them
    size_t count;
} NumberList;

// Null gives none. Anything but numbers from 0 to `most` is a usage error.
NumberList number_list_of_option(const char *option, const char *value, double most);
