// A round is a random order of the actions. Let f be their chances of staying, E(k) the mean over
// orders of the product of the first k of them, and F(k) that of this product times an effect g of
// the next action. With an m-th action put in at random,
//     m F'(k) = k f F(k - 1) + g E(k) + (m - k - 1) F(k)
// and E(k + 1) is F(k) for g = f. Step k has the effect F(k) / E(k), and nothing was subtracted.
#include "chain/hitting/round.h"

#include "chain/wide.h"

typedef struct {
    Wide of[EFFECTS];
} Mean;

static Wide still_there(const Mean *means, uint32_t k) {
    return k ? means[k - 1].of[EFFECT_STAY] : wide_of(1);
}

uint32_t round_effects(Effect *effects, uint32_t actions) {
    Mean *means = NEW(Mean, actions);
    for (uint32_t m = 1; m <= actions; m++) {
        const double *added = effects[m - 1].of;
        for (uint32_t k = m; k--;)
            for (int e = 0; e < EFFECTS; e++) {
                Wide sum = wide_multiply(wide_of(added[e]), still_there(means, k));
                sum = wide_add_weighted(sum, m - k - 1, means[k].of[e]);
                if (k)
                    sum = wide_add_weighted(sum, k * added[EFFECT_STAY], means[k - 1].of[e]);
                means[k].of[e] = wide_divide(sum, wide_of(m));
            }
    }
    uint32_t k = 0;
    for (; k < actions && still_there(means, k).digits > 0; k++)
        for (int e = 0; e < EFFECTS; e++)
            effects[k].of[e] = narrow(wide_divide(means[k].of[e], still_there(means, k)));
    free(means);
    return k;
}
