// A fitted regressor as a list of numbers, which is how it is saved.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// One row of the policy file.
typedef struct {
    uint16_t item; // a position in Regressor.items
    uint16_t index;
    float value; // finite
} Parameter;

// Empty when zeroed. Release with free(parameters.list).
typedef struct {
    Parameter *list;
    size_t count, capacity;
    size_t taken;
    bool damaged; // something other than what was asked for came next
} Parameters;

void parameters_put(Parameters *parameters, size_t item, size_t index, float value);
bool parameters_next_is(const Parameters *parameters, size_t item);

// The next parameter's value. Unless it has this item and index, sets `damaged` and returns 0.
float parameters_take(Parameters *parameters, size_t item, size_t index);

// The same for a whole number in a range. It returns `least` in place of a bad one.
size_t parameters_take_count(Parameters *parameters, size_t item, size_t index, size_t least,
                             size_t most);
