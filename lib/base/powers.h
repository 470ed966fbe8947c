// Powers of ten to 128 bits, which both reading and printing a double exactly need.
#pragma once

#include "base/hints.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { LEAST_POWER = -342, MOST_POWER = 324, MOST_EXACT_POWER = 55 };

typedef struct {
    __uint128_t leading[MOST_POWER - LEAST_POWER + 1];
    atomic_bool ready;
} PowersOfTen;

extern PowersOfTen powers_of_ten;
void prepare_powers_of_ten(void);

// The leading 128 bits of 10^k, rounded down. They are exact for k from 0 to MOST_EXACT_POWER.
static inline __uint128_t power_of_ten(int k) {
    if (RARELY(!powers_of_ten.ready))
        prepare_powers_of_ten();
    return powers_of_ten.leading[k - LEAST_POWER];
}

// floor(log2(10^k))
static inline int power_of_ten_exponent(int k) {
    return k * 1741647 >> 19;
}
