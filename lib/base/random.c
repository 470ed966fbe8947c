#include "base/random.h"

enum { MOST_DEALT_SINGLY = 256 };

double random_share(Random *random, double count, uint64_t hands) {
    double chance = 1 / (double)hands, share = 0;
    if (hands == 1)
        return count;
    if (count <= MOST_DEALT_SINGLY) {
        for (int i = 0; i < count; i++)
            share += random_unit(random) < chance ? fmin(count - i, 1) : 0;
        return share;
    }
    double radius = sqrt(-2 * log(1 - random_unit(random)));
    double normal = radius * cos(2 * M_PI * random_unit(random));
    share = round(count * chance + normal * sqrt(count * chance * (1 - chance)));
    return fmin(fmax(share, 0), count);
}
