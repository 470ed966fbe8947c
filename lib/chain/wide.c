#include "chain/wide.h"

Wide wide_rescale(double digits, int64_t scale) {
    if (!isfinite(digits))
        return (Wide){digits, 0};
    for (; fabs(digits) > 0x1p256; scale++)
        digits *= 0x1p-512;
    for (; fabs(digits) < 0x1p-256; scale--)
        digits *= 0x1p512;
    return (Wide){digits, scale};
}

Wide wide_add_unlike(Wide a, Wide b) {
    if (a.digits == 0 || !isfinite(b.digits))
        return b;
    if (b.digits == 0 || !isfinite(a.digits))
        return a;
    Wide high = a.scale > b.scale ? a : b, low = a.scale > b.scale ? b : a;
    if (high.scale - low.scale > 1)
        return high;
    return wide_scaled(high.digits + low.digits * 0x1p-512, high.scale);
}

Wide wide_sqrt(Wide a) {
    int64_t odd = a.scale & 1;
    return wide_scaled(sqrt(odd ? a.digits * 0x1p512 : a.digits), (a.scale - odd) / 2);
}

// 512 log10(2) comes in three parts, so that its whole part never crowds out the fraction's digits.
double wide_decimal(Wide a, int64_t *power) {
    double scale = (double)a.scale, coarse = scale * 0x1.04d427p-3, whole = floor(coarse);
    double number = a.digits * pow(10, coarse - whole + scale * 6.4755724194050175e-09);
    double tens = floor(log10(fabs(number)));
    *power = 154 * a.scale + (int64_t)(whole + tens);
    return number / pow(10, tens);
}
