// The direction numbers of Sobol's sequence.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { SOBOL_DIGITS = 32 };

// A coordinate's numbers, each with its first binary digit in the lowest bit.
typedef struct {
    uint32_t v[SOBOL_DIGITS];
} Directions;

// The caller frees them.
Directions *sobol_directions(size_t dimension);
