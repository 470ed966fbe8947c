#include "base/number.h"

#include "base/powers.h"

#include <math.h>
#include <strings.h>

enum { MOST_DIGITS = 19, LONGEST_EXPONENT = 100000 };

static bool is_digit(char c) {
    return (unsigned char)(c - '0') < 10;
}

// Appends a run of digits to `*digits`, eight at a time where it can. Overflow wraps.
static inline const char *read_digits(const char *at, const char *end, uint64_t *digits) {
    uint64_t sum = *digits;
    for (uint64_t word; end - at >= 8; at += 8) {
        memcpy(&word, at, 8);
        if (((word + 0x4646464646464646) | (word - 0x3030303030303030)) & 0x8080808080808080)
            break;
        word = (word & 0x0F0F0F0F0F0F0F0F) * (10 * 0x100 + 1) >> 8;
        word = (word & 0x00FF00FF00FF00FF) * (100 * 0x10000 + 1) >> 16;
        sum = sum * 100000000 + ((word & 0x0000FFFF0000FFFF) * (10000 * 0x100000000 + 1) >> 32);
    }
    for (; at < end && is_digit(*at); at++)
        sum = sum * 10 + (uint64_t)(*at - '0');
    *digits = sum;
    return at;
}

// digits * 10^power, by Eisel and Lemire's method. False if the rounding is too close to call.
static bool scale(uint64_t digits, int power, double *value) {
    if (power == 0 || digits == 0) {
        *value = (double)digits;
        return true;
    }
    if (power < LEAST_POWER || power > MOST_POWER)
        return false;
    int zeros = __builtin_clzll(digits);
    digits <<= zeros;
    __uint128_t ten = power_of_ten(power);
    __uint128_t product = (ten >> 64) * digits + ((__uint128_t)(uint64_t)ten * digits >> 64);
    int short_by = !(product >> 127);
    product <<= short_by;

    const __uint128_t half = (__uint128_t)1 << 74;
    __uint128_t dropped = product & (2 * half - 1);
    int exponent = 1023 + 64 + power_of_ten_exponent(power) - zeros - short_by;
    if (dropped + 8 - half <= 8 || exponent < 1 || exponent > 2045)
        return false;
    uint64_t bits = ((uint64_t)(exponent - 1) << 52) + (uint64_t)(product >> 75) + (dropped > half);
    memcpy(value, &bits, sizeof bits);
    return true;
}

static double scale_slowly(Text digits, int power) {
    Buffer plain = {0};
    for (size_t i = 0; i < digits.length; i++)
        if (is_digit(digits.bytes[i]))
            buffer_append(&plain, (Text){digits.bytes + i, 1});
    buffer_append(&plain, text_of("e"));
    plain.length += format_integer(power, buffer_room(&plain, NUMBER_ROOM));
    plain.bytes[plain.length] = '\0';
    double value = strtod(plain.bytes, NULL);
    free(plain.bytes);
    return value;
}

static const char *read_exponent(const char *at, const char *end, int *power) {
    bool negative = at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    if (at == end || !is_digit(*at))
        return NULL;
    int exponent = 0;
    for (; at < end && is_digit(*at); at++)
        exponent = MIN(exponent * 10 + (*at - '0'), LONGEST_EXPONENT);
    *power += negative ? -exponent : exponent;
    return at;
}

static size_t leading_zeros(Text digits, char point) {
    size_t zeros = 0;
    for (size_t i = 0; i < digits.length && (digits.bytes[i] == '0' || digits.bytes[i] == point);
         i++)
        zeros += digits.bytes[i] == '0';
    return zeros;
}

// An unsigned decimal or percentage. Returns where it ends, or null if there is none.
static inline const char *read_decimal(const char *start, const char *end, char point,
                                       double *value, int *power) {
    uint64_t digits = 0;
    const char *at = read_digits(start, end, &digits);
    size_t count = (size_t)(at - start);
    *power = 0;
    if (at < end && *at == point) {
        const char *fraction = at + 1;
        at = read_digits(fraction, end, &digits);
        *power = (int)(fraction - at);
        count += (size_t)(at - fraction);
    }
    Text mantissa = {start, (size_t)(at - start)};
    if (count == 0 ||
        (at < end && (*at | 0x20) == 'e' && !(at = read_exponent(at + 1, end, power))))
        return NULL;
    if (at < end && end[-1] == '%' && (at + 1 == end || (at + 2 == end && *at == ' '))) {
        *power -= 2;
        at = end;
    }
    bool fits = count <= MOST_DIGITS || count - leading_zeros(mantissa, point) <= MOST_DIGITS;
    if (!fits || !scale(digits, *power, value))
        *value = scale_slowly(mantissa, *power);
    return at;
}

static bool is_infinity(const char *at, size_t length) {
    return (length == 3 || length == 8) && strncasecmp(at, "infinity", length) == 0;
}

bool parse_printed_number(Text text, char point, double *value, int *last_digit) {
    if (text.length == 0)
        return false;
    const char *start = text.bytes, *end = start + text.length;
    bool negative = *start == '-';
    start += negative || *start == '+';
    const char *at = read_decimal(start, end, point, value, last_digit);
    if (!at) {
        if (!is_infinity(start, (size_t)(end - start)))
            return false;
        *value = INFINITY;
    } else if (at < end) {
        double divisor = 0;
        if (*at != '/' || read_decimal(at + 1, end, point, &divisor, last_digit) != end ||
            divisor == 0 || isinf(divisor))
            return false;
        *value /= divisor;
        *last_digit = EXACT_DIGITS;
    }
    *value = negative ? 0 - *value : *value; // never minus zero
    return true;
}

bool parse_number(Text text, double *value) {
    int last_digit;
    return parse_printed_number(text, '.', value, &last_digit);
}

bool parse_count(Text text, uint64_t *count) {
    size_t read = 0;
    for (*count = 0; read < text.length && is_digit(text.bytes[read]); read++)
        if (__builtin_mul_overflow(*count, 10, count) ||
            __builtin_add_overflow(*count, text.bytes[read] - '0', count))
            return false;
    if (read == text.length)
        return read > 0;
    double value;
    if (!parse_number(text, &value) || value < 0 || value >= 0x1p64 || value != floor(value))
        return false;
    *count = (uint64_t)value;
    return true;
}
