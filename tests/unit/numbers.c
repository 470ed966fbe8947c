// Parsing and printing against the C library, which is exact but slow.
#include "check.h"

#include "base/number.h"
#include "base/random.h"

#include <float.h>
#include <stdio.h>

static size_t significant_digits(const char *text) {
    size_t first = strcspn(text, "123456789"), end = strcspn(text, "e"), count = 0;
    while (end > first && (text[end - 1] == '0' || text[end - 1] == '.'))
        end--;
    for (size_t i = first; i < end; i++)
        count += text[i] != '.';
    return count;
}

static void check_printing(double value) {
    char text[NUMBER_ROOM + 1], shorter[64];
    text[format_number(value, text)] = '\0';
    double read;
    CHECK(strtod(text, NULL) == value);
    CHECK(parse_number(text_of(text), &read) && read == value);
    size_t digits = significant_digits(text);
    snprintf(shorter, sizeof shorter, "%.*e", (int)digits - 2, value);
    CHECK(digits < 2 || strtod(shorter, NULL) != value);
}

// The quick way may decline a number, but must never differ from the general one. What follows the
// text is made to look like more of it.
static bool reads_plainly(const char *text, char point) {
    char padded[128 + NUMBER_SLACK];
    memset(padded, '7', sizeof padded);
    Text field = {padded, strlen(text)};
    memcpy(padded, text, field.length);
    double quick, general;
    int quick_digit, general_digit;
    if (!parse_plain_decimal(field, point, &quick, &quick_digit))
        return false;
    CHECK(parse_printed_number(field, point, &general, &general_digit));
    CHECK(quick == general && !signbit(quick) == !signbit(general) && quick_digit == general_digit);
    return true;
}

static void check_plain_decimals(void) {
    Random random = random_stream(2, 0);
    for (int i = 0; i < 200000; i++) {
        char text[32] = {0};
        size_t length = random_below(&random, 26);
        for (size_t at = 0; at < length; at++)
            text[at] = "00123456789"[random_below(&random, 11)];
        for (int strays = i % 4; strays > 0; strays--)
            text[random_below(&random, length / strays)] =
                "....--,/:e \xb5"[random_below(&random, 12)];
        reads_plainly(text, i % 5 ? '.' : ',');
    }
    const char *plain[] = {"7", "-0", "-.5", "12345678", "-1234.567", "-0.0032563388548358606"};
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        CHECK(reads_plainly(plain[i], '.'));
}

static void check_parsing(const char *text) {
    reads_plainly(text, '.');
    double read;
    CHECK(parse_number(text_of(text), &read));
    CHECK_CLOSE(read, strtod(text, NULL), 0);
}

static void check_random_numbers(void) {
    Random random = random_stream(1, 0);
    char text[128];
    for (int i = 0; i < 100000; i++) {
        uint64_t bits = random_bits(&random);
        double any, unit = random_unit(&random);
        memcpy(&any, &bits, sizeof any);
        if (isfinite(any))
            check_printing(any);
        check_printing(unit * pow(10, i % 26 - 7));
        check_printing(round(unit * 1e5) / 1e3);
        snprintf(text, sizeof text, "%jue%d", (uintmax_t)(bits >> i % 64), i % 700 - 360);
        check_parsing(text);
        snprintf(text, sizeof text, "%.*f", i % 30, unit);
        check_parsing(text);
        char expected[32];
        snprintf(expected, sizeof expected, "%jd", (intmax_t)((int64_t)bits >> i % 64));
        CHECK(text_equal((Text){text, format_integer((int64_t)bits >> i % 64, text)},
                         text_of(expected)));
    }
}

static void check_edges(void) {
    for (int power = -1074; power <= 1023; power++) {
        check_printing(ldexp(1, power));
        check_printing(nextafter(ldexp(1, power), 0));
    }
    check_printing(DBL_MAX);
    const char *halfway[] = {"9007199254740993",
                             "9007199254740995",
                             "9007199254740993.0000001",
                             "4503599627370497.5",
                             "2.4703282292062328e-324",
                             "1e23",
                             "1e999"};
    for (size_t i = 0; i < COUNT_OF(halfway); i++)
        check_parsing(halfway[i]);
}

static void check_spellings(void) {
    double value;
    CHECK(parse_number(text_of("1/6"), &value) && value == 1.0 / 6);
    CHECK(parse_number(text_of("-12.5%"), &value) && value == -0.125);
    CHECK(parse_number(text_of("-Inf"), &value) && value == -INFINITY);
    const char *bad[] = {"",     "-",   ".",   "1e",    "1e+", "1/0", "1/",
                         "0x10", "nan", "1 2", "1.2.3", "--1", "%"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        CHECK(!parse_number(text_of(bad[i]), &value));
    uint64_t count;
    CHECK(parse_count(text_of("1e6"), &count) && count == 1000000);
    CHECK(parse_count(text_of("18446744073709551615"), &count) && count == UINT64_MAX);
    CHECK(!parse_count(text_of("18446744073709551616"), &count));
    CHECK(!parse_count(text_of("1.5"), &count) && !parse_count(text_of("-1"), &count));
}

int main(void) {
    check_random_numbers();
    check_plain_decimals();
    check_edges();
    check_spellings();
}
