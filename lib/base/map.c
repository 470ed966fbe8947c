#include "base/map.h"

#include "base/memory.h"

#include <string.h>

void map_clear(Map *map) {
    if (map->capacity)
        memset(map->slots, 0xFF, map->capacity * sizeof(MapSlot));
    map->count = 0;
}

void map_grow(Map *map) {
    Map grown = {.capacity = MAX(16, 2 * map->capacity)};
    RESIZE(grown.slots, grown.capacity);
    map_clear(&grown);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].id != NONE)
            *map_probe(&grown, map->slots[i].key) = map->slots[i];
    grown.count = map->count;
    free(map->slots);
    *map = grown;
}

// Later entries of the run move back into the gap, so that no probe stops short of them.
void map_remove(Map *map, uint64_t key) {
    if (map_find(map, key) == NONE)
        return;
    size_t mask = map->capacity - 1, gap = (size_t)(map_probe(map, key) - map->slots);
    for (size_t at = (gap + 1) & mask; map->slots[at].id != NONE; at = (at + 1) & mask) {
        if (((at - map_home(map, map->slots[at].key)) & mask) >= ((at - gap) & mask)) {
            map->slots[gap] = map->slots[at];
            gap = at;
        }
    }
    map->slots[gap].id = NONE;
    map->count--;
}

void map_free(Map *map) {
    free(map->slots);
    *map = (Map){0};
}
