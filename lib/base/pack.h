// Four lanes in one register. Only exactly rounded operations are used, so a lane's result does not
// depend on the processor or on its neighbours.
#pragma once

#include "base/hints.h"

#include <stdint.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wpsabi" // packs are only passed to functions that are inlined

enum { PACK = 4 };
typedef double Pack __attribute__((vector_size(8 * PACK)));
typedef int64_t PackMask __attribute__((vector_size(8 * PACK))); // all ones where true
typedef uint64_t PackBits __attribute__((vector_size(8 * PACK)));
typedef int32_t PackIndex __attribute__((vector_size(4 * PACK)));

INLINED Pack pack_of(double value) {
    return (Pack){value, value, value, value};
}

INLINED Pack pack_of_floats(const float *values) {
    return (Pack){values[0], values[1], values[2], values[3]};
}

INLINED Pack pack_select(PackMask mask, Pack yes, Pack no) {
    return (Pack)((mask & (PackMask)yes) | (~mask & (PackMask)no));
}

// 0 where the mask is false.
INLINED Pack pack_if(PackMask mask, Pack yes) {
    return (Pack)(mask & (PackMask)yes);
}

INLINED Pack pack_min(Pack a, Pack b) {
    for (int i = 0; i < PACK; i++)
        a[i] = a[i] < b[i] ? a[i] : b[i];
    return a;
}

INLINED Pack pack_max(Pack a, Pack b) {
    for (int i = 0; i < PACK; i++)
        a[i] = a[i] > b[i] ? a[i] : b[i];
    return a;
}

INLINED Pack pack_abs(Pack pack) {
    return (Pack)((PackMask)pack & INT64_MAX);
}

INLINED Pack pack_sqrt(Pack pack) {
    for (int i = 0; i < PACK; i++)
        pack[i] = __builtin_sqrt(pack[i]);
    return pack;
}

// Between x0 y0 x1 y1 ... in memory, and a pack for each coordinate.
INLINED void pack_load_pairs(const double *pairs, Pack *x, Pack *y) {
    Pack low, high;
    memcpy(&low, pairs, sizeof low);
    memcpy(&high, pairs + PACK, sizeof high);
    *x = __builtin_shufflevector(low, high, 0, 2, 4, 6);
    *y = __builtin_shufflevector(low, high, 1, 3, 5, 7);
}

INLINED void pack_store_pairs(double *pairs, Pack x, Pack y) {
    Pack low = __builtin_shufflevector(x, y, 0, 4, 1, 5);
    Pack high = __builtin_shufflevector(x, y, 2, 6, 3, 7);
    memcpy(pairs, &low, sizeof low);
    memcpy(pairs + PACK, &high, sizeof high);
}
