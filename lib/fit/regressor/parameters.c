#include "fit/regressor/parameters.h"

#include "base/memory.h"

#include <math.h>

void parameters_put(Parameters *parameters, size_t item, size_t index, float value) {
    RESERVE(parameters->list, parameters->capacity, parameters->count + 1);
    parameters->list[parameters->count++] = (Parameter){(uint16_t)item, (uint16_t)index, value};
}

bool parameters_next_is(const Parameters *parameters, size_t item) {
    return !parameters->damaged && parameters->taken < parameters->count &&
           parameters->list[parameters->taken].item == item;
}

float parameters_take(Parameters *parameters, size_t item, size_t index) {
    if (parameters_next_is(parameters, item) && parameters->list[parameters->taken].index == index)
        return parameters->list[parameters->taken++].value;
    parameters->damaged = true;
    return 0;
}

size_t parameters_take_count(Parameters *parameters, size_t item, size_t index, size_t least,
                             size_t most) {
    double value = parameters_take(parameters, item, index);
    parameters->damaged |= value < (double)least || value > (double)most || value != floor(value);
    return parameters->damaged ? least : (size_t)value;
}
