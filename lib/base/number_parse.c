#include "base/number.h"

#include "base/powers.h"

#include <math.h>
#include <strings.h>

enum { MOST_DIGITS = 19, LONGEST_EXPONENT = 100000 };

static bool is_digit(char c) {
    return (unsigned char)(c - '0') < 10;
}

static const uint64_t TENS[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};

// Eight bytes, the first of them lowest, in which the digits have become 0 to 9.
static inline uint64_t load_digits(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word ^ 0x3030303030303030;
}

// Sets the top bit of the first byte that is above 9, and of no earlier one.
static inline uint64_t strays(uint64_t word) {
    return ((word + 0x7676767676767676) | word) & 0x8080808080808080;
}

// The first `count` bytes, from 0 to 8, behind leading zeros.
static inline uint64_t first_bytes(uint64_t word, size_t count) {
    return word << (32 - 4 * count) << (32 - 4 * count);
}

static inline uint64_t sum_digits(uint64_t word) {
    word = word * (10 * 0x100 + 1) >> 8;
    word = (word & 0x00FF00FF00FF00FF) * (100 * 0x10000 + 1) >> 16;
    return (word & 0x0000FFFF0000FFFF) * (10000 * 0x100000000 + 1) >> 32;
}

// Appends a run of digits to `*digits`. Overflow wraps.
static inline const char *read_digits(const char *at, const char *end, uint64_t *digits) {
    uint64_t sum = *digits;
    for (; end - at >= 8 && !strays(load_digits(at)); at += 8)
        sum = sum * TENS[8] + sum_digits(load_digits(at));
    for (; at < end && is_digit(*at); at++)
        sum = sum * 10 + (uint64_t)(*at - '0');
    *digits = sum;
    return at;
}

// digits * 10^power, by Eisel and Lemire's method. False if the rounding is too close to call.
INLINED bool scale(uint64_t digits, int power, double *value) {
    if (RARELY(power == 0 || digits == 0)) {
        *value = (double)digits;
        return true;
    }
    if (power < LEAST_POWER || power > MOST_POWER)
        return false;
    int zeros = __builtin_clzll(digits);
    digits <<= zeros;
    __uint128_t ten = power_of_ten(power);
    // The true product lies less than two units above this, whose top or second bit is set.
    uint64_t high = (uint64_t)((ten >> 64) * digits >> 64);
    int top = (int)(high >> 63);
    int exponent = 1023 + 63 + power_of_ten_exponent(power) - zeros + top;
    uint64_t half = 512ULL << top;
    if (RARELY(((high + 1) & (2 * half - 1)) - half <= 1 || exponent < 1 || exponent > 2045)) {
        __uint128_t product = (ten >> 64) * digits + ((__uint128_t)(uint64_t)ten * digits >> 64);
        high = (uint64_t)(product >> 64);
        if ((uint64_t)product + 4 <= 4 || exponent < 1 || exponent > 2045)
            return false;
    }
    uint64_t bits = ((uint64_t)(exponent - 1) << 52) + (((high >> (9 + top)) + 1) >> 1);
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

static const double SIGNS[] = {1, -1};

// Up to eight bytes. Both the digits and the power of ten are exact, so their quotient rounds
// right.
INLINED bool read_short(Text text, char point, double *value, int *last_digit) {
    static const double divisors[][8] = {{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7},
                                         {-1, -1e1, -1e2, -1e3, -1e4, -1e5, -1e6, -1e7}};
    size_t unused_bits = 64 - 8 * text.length;
    uint64_t word = load_digits(text.bytes) << unused_bits;
    if (!strays(word)) {
        *last_digit = 0;
        *value = (double)(int64_t)sum_digits(word);
        return true;
    }
    bool negative = text.bytes[0] == '-';
    word -= (uint64_t)negative * ('-' ^ '0') << unused_bits;
    uint64_t stray = strays(word), unit = (stray & -stray) >> 7; // 1 in the point's byte
    bool has_point = stray != 0;
    word ^= unit * (unsigned char)(point ^ '0');
    if (strays(word) | (word & unit * 0xFF) | (text.length <= (size_t)negative + has_point))
        return false;
    word += (word & (unit - has_point)) * 255; // moves the whole part up over the point
    int decimals = 7 - __builtin_ctzll(stray | 1ULL << 63) / 8;
    *last_digit = -decimals;
    *value = (double)(int64_t)sum_digits(word) / divisors[negative][decimals] + 0.0; // not minus 0
    return true;
}

// Appends the next eight digits, or as many as are `left`, and notes any that is no digit.
INLINED uint64_t append_word(uint64_t digits, const char *at, size_t left, uint64_t *bad) {
    size_t count = MIN(left, 8);
    uint64_t word = first_bytes(load_digits(at), count);
    *bad |= strays(word);
    return digits * TENS[count] + sum_digits(word);
}

INLINED bool read_long(Text text, char point, double *value, int *last_digit) {
    bool negative = text.bytes[0] == '-';
    const char *start = text.bytes + negative;
    uint64_t digits = (uint64_t)(unsigned char)start[0] - '0', bad = digits > 9;
    size_t whole = 1;
    if (start[1] != point) { // a branch, so that the usual case does not wait for the search
        uint64_t word = load_digits(start);
        whole = (size_t)__builtin_ctzll(strays(word) | 1ULL << 63) / 8;
        digits = sum_digits(first_bytes(word, whole));
    }
    const char *fraction = start + whole + 1;
    size_t decimals = (size_t)(text.bytes + text.length - fraction);
    if (start[whole] != point || decimals + (digits ? whole : 0) > MOST_DIGITS)
        return false;
    if (decimals < 8) {
        digits = append_word(digits, fraction, decimals, &bad);
    } else {
        digits = append_word(digits, fraction, 8, &bad);
        digits = append_word(digits, fraction + 8, decimals - 8, &bad);
        digits = append_word(digits, fraction + 16, MAX(decimals, 16) - 16, &bad);
    }
    *last_digit = -(int)decimals;
    double size;
    if (bad || !scale(digits, *last_digit, &size))
        return false;
    *value = size * SIGNS[negative] + 0.0;
    return true;
}

// Signs and lengths vary at random along a column, so there are few branches on them.
WIDEST_REGISTERS
bool parse_plain_decimal(Text text, char point, double *value, int *last_digit) {
    return text.length - 1 < 8 ? read_short(text, point, value, last_digit)
                               : text.length && read_long(text, point, value, last_digit);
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
