#include "world/builtin/rooms.h"

#include "base/map.h"
#include "base/memory.h"

#include <math.h>

enum { CORNERS = 4, NEAREST = 4, NEIGHBOURS = 16 };

static uint32_t root_of(uint32_t *parent, uint32_t node) {
    while (parent[node] != node)
        node = parent[node] = parent[parent[node]];
    return node;
}

// A root is the lowest node of its set, so a set that has a probe has one for its root.
static bool join_if_clear(Rooms *rooms, uint32_t a, Point at_a, uint32_t b, Point at_b) {
    if (rooms->room[a] == NONE || rooms->room[b] == NONE)
        return false;
    a = root_of(rooms->room, a);
    b = root_of(rooms->room, b);
    if (a != b && !segments_clear(rooms->segments, at_a, at_b))
        return false;
    rooms->room[MAX(a, b)] = MIN(a, b);
    return true;
}

Point rooms_probe(const Rooms *rooms, size_t probe) {
    size_t column = probe % rooms->columns, row = probe / rooms->columns;
    Point offset = {(double)column + 0.5, (double)row + 0.5};
    return advanced(rooms->segments->bounds.low, offset, rooms->spacing);
}

// One of the four by four probes around a point, with the inner ones first; or else the nearest to
// that within the lattice.
static uint32_t neighbour(const Rooms *rooms, Point point, int rank) {
    int which = (const int[NEIGHBOURS]){5, 6, 9, 10, 1, 2, 4, 7, 8, 11, 13, 14, 0, 3, 12, 15}[rank];
    Point offset = advanced(point, rooms->segments->bounds.low, -1);
    int64_t column = (int64_t)(offset.x / rooms->spacing + 0.5) + which % 4 - 2;
    int64_t row = (int64_t)(offset.y / rooms->spacing + 0.5) + which / 4 - 2;
    column = MIN(MAX(column, 0), (int64_t)rooms->columns - 1);
    row = MIN(MAX(row, 0), (int64_t)rooms->rows - 1);
    return (uint32_t)(row * (int64_t)rooms->columns + column);
}

// A door too narrow for the lattice is found by walking round the walls beside it.
static void walk_round(Rooms *rooms, const Wall *wall, uint32_t first_node) {
    double margin = 4 * rooms->segments->skin;
    Point corners[CORNERS], across = {-wall->along.y, wall->along.x};
    for (uint32_t i = 0; i < CORNERS; i++) {
        double to_end = (wall->half_length + margin) * (i < 2 ? 1 : -1);
        corners[i] =
            advanced(advanced(wall->centre, wall->along, to_end), across, i % 3 ? margin : -margin);
        rooms->room[first_node + i] =
            segments_admit(rooms->segments, corners[i]) ? first_node + i : NONE;
    }
    for (uint32_t i = 0; i < CORNERS; i++) {
        uint32_t next = (i + 1) % CORNERS;
        join_if_clear(rooms, first_node + i, corners[i], first_node + next, corners[next]);
        bool joined = false;
        for (int rank = 0; rank < (joined ? NEAREST : NEIGHBOURS); rank++) {
            uint32_t probe = neighbour(rooms, corners[i], rank);
            joined |=
                join_if_clear(rooms, first_node + i, corners[i], probe, rooms_probe(rooms, probe));
        }
    }
}

Rooms rooms_find(const Segments *segments, double spacing) {
    Point size = advanced(segments->bounds.high, segments->bounds.low, -1);
    Rooms rooms = {segments, spacing, (size_t)ceil(size.x / spacing),
                   (size_t)ceil(size.y / spacing), NULL};
    uint32_t columns = (uint32_t)rooms.columns, probes = columns * (uint32_t)rooms.rows;
    rooms.room = NEW(uint32_t, probes + CORNERS * segments->count);
    for (uint32_t probe = 0; probe < probes; probe++) {
        Point at = rooms_probe(&rooms, probe);
        rooms.room[probe] = segments_admit(segments, at) ? probe : NONE;
        if (probe % columns)
            join_if_clear(&rooms, probe, at, probe - 1, rooms_probe(&rooms, probe - 1));
        if (probe >= columns)
            join_if_clear(&rooms, probe, at, probe - columns, rooms_probe(&rooms, probe - columns));
    }
    for (uint32_t i = 0; i < segments->count; i++)
        walk_round(&rooms, &segments->walls[i], probes + CORNERS * i);
    for (uint32_t probe = 0; probe < probes; probe++)
        if (rooms.room[probe] != NONE)
            rooms.room[probe] = root_of(rooms.room, probe);
    RESIZE(rooms.room, probes);
    return rooms;
}

uint32_t rooms_at(const Rooms *rooms, Point point) {
    for (int rank = 0; rank < NEIGHBOURS; rank++) {
        uint32_t probe = neighbour(rooms, point, rank);
        if (rooms->room[probe] != NONE &&
            segments_clear(rooms->segments, point, rooms_probe(rooms, probe)))
            return rooms->room[probe];
    }
    return NONE;
}

uint32_t rooms_nearest_in_largest(const Rooms *rooms, Point point) {
    size_t probes = rooms->columns * rooms->rows;
    uint32_t *sizes = NEW(uint32_t, probes), largest = 0, nearest = NONE;
    for (size_t probe = 0; probe < probes; probe++)
        if (rooms->room[probe] != NONE && ++sizes[rooms->room[probe]] > sizes[largest])
            largest = rooms->room[probe];
    free(sizes);
    double least = INFINITY;
    for (uint32_t probe = 0; probe < probes; probe++) {
        Point gap = advanced(rooms_probe(rooms, probe), point, -1);
        if (rooms->room[probe] == largest && gap.x * gap.x + gap.y * gap.y < least) {
            least = gap.x * gap.x + gap.y * gap.y;
            nearest = probe;
        }
    }
    return nearest;
}
