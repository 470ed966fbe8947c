// A hash map from 64-bit keys to 32-bit ids. Empty when zeroed.
#pragma once

#include "base/hints.h"

#include <stddef.h>
#include <stdint.h>

// No state, action, pair, row or label.
#define NONE UINT32_MAX

enum { SMALL_MAP = 1 << 12 };

typedef struct __attribute__((packed, aligned(4))) {
    uint64_t key;
    uint32_t id; // NONE in a free slot
} MapSlot;

typedef struct {
    MapSlot *slots;
    size_t count, capacity; // a power of two, over twice the count
} Map;

void map_grow(Map *map);
void map_remove(Map *map, uint64_t key);
void map_clear(Map *map);
void map_free(Map *map);

static inline size_t map_home(const Map *map, uint64_t key) {
    __uint128_t product = (__uint128_t)key * 0x9E3779B97F4A7C15;
    return (((uint64_t)(product >> 64) ^ (uint64_t)product) * 0xD6E8FEB86659FD93 >> 32) &
           (map->capacity - 1);
}

static inline MapSlot *map_probe(const Map *map, uint64_t key) {
    size_t at = map_home(map, key);
    while (map->slots[at].id != NONE && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

static inline uint32_t map_find(const Map *map, uint64_t key) {
    return map->count ? map_probe(map, key)->id : NONE;
}

// Returns the key's id, after giving it `fresh` if it had none.
static inline uint32_t map_intern(Map *map, uint64_t key, uint32_t fresh) {
    // A small map is kept sparse, since each collision costs a mispredicted branch.
    if ((map->capacity < SMALL_MAP ? 8 : 2) * map->count >= map->capacity)
        map_grow(map);
    MapSlot *slot = map_probe(map, key);
    if (slot->id == NONE) {
        *slot = (MapSlot){key, fresh};
        map->count++;
    }
    return slot->id;
}

// Fetches a key's first few slots, which may lie in two cache lines. Unless this is inlined early,
// gcc sees a call without effect and drops it.
INLINED void map_prefetch(const Map *map, uint64_t key) {
    if (!map->count)
        return;
    size_t home = map_home(map, key);
    __builtin_prefetch(&map->slots[home]);
    __builtin_prefetch(&map->slots[(home + 3) & (map->capacity - 1)]);
}
