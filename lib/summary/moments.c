#include "summary/moments.h"

static void settle(Precise *total) {
    if (isfinite(total->high))
        *total = exact_sum(total->high, total->low);
}

void moments_settle(Moments *moments) {
    settle(&moments->weight);
    settle(&moments->sum);
    settle(&moments->squares);
}

// variance = (S2 - S1^2 / W) / (W - W / n), where n = W for counts, W^2 / sum(w^2) for relative
// weights (Kish's effective size), and infinity for a distribution.
Estimate moments_estimate(const Moments *moments, Weighting weighting, double squared_weights) {
    Precise weight = moments->weight;
    if (weight.high == 0)
        return (Estimate){NAN, NAN, 0};
    double correction = weighting == WEIGHTS_COUNT      ? 1
                        : weighting == WEIGHTS_RELATIVE ? squared_weights / weight.high
                                                        : 0;
    double size = weight.high / correction;
    if (isinf(moments->least) || isinf(moments->most))
        return (Estimate){moments->least + moments->most, NAN, size};

    Precise offset = precise_divide(moments->sum, weight);
    Precise spread = precise_subtract(moments->squares, precise_multiply(offset, moments->sum));
    double mean = precise_add(precise_of(moments->origin), offset).high;
    double variance = precise_divide(spread, precise_subtract(weight, precise_of(correction))).high;
    if (size <= 1 + 1e-15)
        return (Estimate){mean, NAN, size};
    return (Estimate){mean, isfinite(variance) ? MAX(variance, 0) : INFINITY, size}; // overflow
}
