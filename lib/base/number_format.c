#include "base/number.h"

#include "base/powers.h"

#include <math.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "digits are packed eight to a word");

enum { EIGHT_DIGITS = 100000000 };

// The eight digits of `value`, each from 0 to 9, the first in the lowest byte.
static inline uint64_t spread_digits(uint64_t value) {
    uint64_t halves = value / 10000 | value % 10000 << 32;
    uint64_t hundreds = halves * 10486 >> 20 & 0x0000007F0000007F;
    uint64_t pairs = hundreds | (halves - 100 * hundreds) << 16;
    uint64_t tens = pairs * 103 >> 10 & 0x000F000F000F000F;
    return tens | (pairs - 10 * tens) << 8;
}

static inline void store_digits(uint64_t digits, char *out) {
    digits |= 0x3030303030303030;
    memcpy(out, &digits, 8);
}

static inline size_t format_short(uint64_t value, char *out) {
    uint64_t digits = spread_digits(value);
    int zeros = __builtin_ctzll(digits | 1ULL << 56) / 8;
    store_digits(digits >> 8 * zeros, out);
    return 8 - (size_t)zeros;
}

static inline size_t format_unsigned(uint64_t value, char *out) {
    if (value < EIGHT_DIGITS)
        return format_short(value, out);
    uint64_t high = value / EIGHT_DIGITS;
    size_t length = format_short(high < EIGHT_DIGITS ? high : high / EIGHT_DIGITS, out);
    if (high >= EIGHT_DIGITS) {
        store_digits(spread_digits(high % EIGHT_DIGITS), out + length);
        length += 8;
    }
    store_digits(spread_digits(value % EIGHT_DIGITS), out + length);
    return length + 8;
}

size_t format_integer(int64_t value, char *out) {
    size_t sign = value < 0;
    *out = '-';
    return sign + format_unsigned(sign ? 0 - (uint64_t)value : (uint64_t)value, out + sign);
}

static inline uint64_t multiply_to_odd(__uint128_t ten, uint64_t factor) {
    __uint128_t product = (ten >> 64) * factor + ((__uint128_t)(uint64_t)ten * factor >> 64);
    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

// Giulietti's Schubfach. With 10^power no wider than the interval that rounds to `value`, that
// interval holds at most one multiple of 10^(power+1), and else one of the two nearest of 10^power.
static inline uint64_t shortest_digits(double value, int *power) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint64_t fraction = bits & ((1ULL << 52) - 1), biased = bits >> 52;
    uint64_t whole = biased ? fraction | 1ULL << 52 : fraction, open = whole & 1;
    int exponent = (int)MAX(biased, 1) - 1075;
    bool narrow_below = fraction == 0 && biased > 1;

    int k = (exponent * 1262611 - (narrow_below ? 524031 : 0)) >> 22;
    int shift = exponent + power_of_ten_exponent(-k) + 1;
    __uint128_t ten = power_of_ten(-k) + (k > 0 || -k > MOST_EXACT_POWER);
    uint64_t low = multiply_to_odd(ten, (4 * whole - 2 + narrow_below) << shift) + open;
    uint64_t middle = multiply_to_odd(ten, 4 * whole << shift);
    uint64_t high = multiply_to_odd(ten, (4 * whole + 2) << shift) - open;

    uint64_t below = middle / 4, tens = below / 10;
    bool tens_fit = low <= 40 * tens, next_tens_fit = 40 * tens + 40 <= high;
    bool below_fits = low <= 4 * below, above_fits = 4 * below + 4 <= high;
    bool nearer_above = middle + (below & 1) > 4 * below + 2;
    uint64_t nearest = below + (above_fits & (nearer_above | !below_fits));
    bool shorter = (below >= 10) & (tens_fit != next_tens_fit);
    *power = k + shorter;
    return shorter ? tens + next_tens_fit : nearest;
}

// Writes `digits` padded on the right to 17, without a branch on how many there are, and returns
// how many count. `*power` becomes that of the first.
static inline size_t write_significand(uint64_t digits, int *power, char *out) {
    for (; digits < 100000000000000; digits *= 10) // only subnormals are so short
        --*power;
    int short_by = (digits < 10000000000000000) + (digits < 1000000000000000);
    digits *= (uint64_t[]){1, 10, 100}[short_by];
    *power += 16 - short_by;
    uint64_t high = digits / EIGHT_DIGITS;
    uint64_t middle = spread_digits(high % EIGHT_DIGITS),
             low = spread_digits(digits % EIGHT_DIGITS);
    out[0] = (char)('0' + high / EIGHT_DIGITS);
    store_digits(middle, out + 1);
    store_digits(low, out + 9);
    if (low)
        return 17 - (size_t)__builtin_clzll(low) / 8;
    return middle ? 9 - (size_t)__builtin_clzll(middle) / 8 : 1;
}

static inline size_t format_decimal(double value, char *out) {
    int power;
    uint64_t digits = shortest_digits(value, &power);
    if (value >= 1e-4 && value < 1) {
        size_t before = 2 + (value < 0.1) + (value < 0.01) + (value < 0.001);
        memcpy(out, (char[8]){'0', '.', '0', '0', '0'}, 8);
        return before + write_significand(digits, &power, out + before);
    }
    // The digits go one place late, and the few before the point move back.
    size_t count = write_significand(digits, &power, out + 1);
    bool scientific = value < 1 || value >= 0x1p53;
    size_t before = scientific ? 1 : (size_t)power + 1;
    out[0] = out[1];
    if (before > 1)
        memmove(out, out + 1, before);
    out[before] = '.';
    if (!scientific)
        return count + 1;
    size_t length = count + (count > 1);
    out[length++] = 'e';
    return length + format_integer(power, out + length);
}

size_t format_number(double value, char *out) {
    double size = fabs(value);
    if (size < 0x1p53 && value == (double)(int64_t)value)
        return format_integer((int64_t)value, out);
    if (isnan(value))
        return 0;
    size_t sign = value < 0;
    *out = '-';
    if (isinf(value)) {
        memcpy(out + sign, (char[]){'i', 'n', 'f'}, 3);
        return sign + 3;
    }
    return sign + format_decimal(size, out + sign);
}
