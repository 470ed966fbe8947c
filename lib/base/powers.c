#include "base/powers.h"

#include <pthread.h>

enum { LIMBS = 16 }; // 5^342 takes 795 bits, which leaves more than 128 of a 1024-bit quotient

PowersOfTen powers_of_ten;

static __uint128_t leading_bits(const uint64_t *limbs) {
    int top = LIMBS - 1;
    while (!limbs[top])
        top--;
    int shift = __builtin_clzll(limbs[top]);
    __uint128_t high = (__uint128_t)limbs[top] << 64 | limbs[top - 1];
    return shift ? high << shift | limbs[top - 2] >> (64 - shift) : high;
}

// 10^k and 5^k have the same leading bits.
static void fill_powers(void) {
    uint64_t product[LIMBS] = {[2] = 1}, quotient[LIMBS] = {[LIMBS - 1] = 1ULL << 63};
    for (int k = 0; k <= MOST_POWER; k++) {
        powers_of_ten.leading[k - LEAST_POWER] = leading_bits(product);
        __uint128_t carry = 0;
        for (int i = 0; i < LIMBS; i++, carry >>= 64) {
            carry += (__uint128_t)product[i] * 5;
            product[i] = (uint64_t)carry;
        }
    }
    for (int k = -1; k >= LEAST_POWER; k--) {
        __uint128_t rest = 0;
        for (int i = LIMBS - 1; i >= 0; i--, rest %= 5) {
            rest = rest << 64 | quotient[i];
            quotient[i] = (uint64_t)(rest / 5);
        }
        powers_of_ten.leading[k - LEAST_POWER] = leading_bits(quotient);
    }
    powers_of_ten.ready = true;
}

void prepare_powers_of_ten(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_powers);
}
