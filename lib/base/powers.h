// Powers of ten to 128 bits, which both reading and printing a double exactly need.
#pragma once

#include <stdint.h>

enum { LEAST_POWER = -342, MOST_POWER = 324, MOST_EXACT_POWER = 55 };

// The leading 128 bits of 10^k, rounded down. They are exact for k from 0 to MOST_EXACT_POWER.
__uint128_t power_of_ten(int k);

// floor(log2(10^k))
static inline int power_of_ten_exponent(int k) {
    return k * 1741647 >> 19;
}
