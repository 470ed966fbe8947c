// The hash map against a plain array, under insertions and removals.
#include "check.h"

#include "base/map.h"
#include "base/random.h"

enum { KEYS = 500 };

int main(void) {
    Random random = random_stream(1, 0);
    Map map = {0};
    uint32_t truth[KEYS];
    for (size_t key = 0; key < KEYS; key++)
        truth[key] = NONE;
    for (uint32_t id = 0; id < 200000; id++) {
        uint64_t key = random_below(&random, KEYS);
        CHECK(map_find(&map, key << 40) == truth[key]);
        if (random_bits(&random) & 1) {
            map_remove(&map, key << 40);
            truth[key] = NONE;
        } else {
            truth[key] = truth[key] == NONE ? id : truth[key];
            CHECK(map_intern(&map, key << 40, id) == truth[key]);
        }
    }
    map_free(&map);
}
