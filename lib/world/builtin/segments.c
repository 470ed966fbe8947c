// A grid of buckets finds the walls near a path at once. Each bucket holds a tree of bounding
// rectangles, so that a crowded one costs only its logarithm.
#include "world/builtin/segments.h"

#include "base/memory.h"

#include <math.h>
#include <stdint.h>

enum { LEAF_WALLS = 4, BUCKETS_PER_WALL = 8, MOST_BOUNCES = 1000000 };
static const double SKIN_PER_COORDINATE = 0x1p-38;

// In preorder: `after` is the node that follows all below this one.
typedef struct {
    Rectangle bounds;
    uint32_t first, count; // entries, in a leaf; other nodes have none
    uint32_t after;
} Node;

typedef struct WallIndex {
    double per_unit; // buckets
    size_t columns, rows;
    uint32_t *first_node; // per bucket, and one more
    uint32_t *entries;    // walls
    Node *nodes;
    size_t node_count, node_capacity;
} WallIndex;

static const Rectangle NOWHERE = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};

static inline Rectangle including(Rectangle bounds, Point point) {
    return (Rectangle){{MIN(bounds.low.x, point.x), MIN(bounds.low.y, point.y)},
                       {MAX(bounds.high.x, point.x), MAX(bounds.high.y, point.y)}};
}

static Rectangle wall_bounds(const Segments *segments, const Wall *wall) {
    Point half = {fabs(wall->along.x) * wall->half_length + 4 * segments->skin,
                  fabs(wall->along.y) * wall->half_length + 4 * segments->skin};
    return (Rectangle){advanced(wall->centre, half, -1), advanced(wall->centre, half, 1)};
}

// Whether the line through `point` along `direction` meets the rectangle.
static inline bool line_meets(Point point, Point direction, Rectangle box) {
    double off = (box.low.x + box.high.x - 2 * point.x) * direction.y -
                 (box.low.y + box.high.y - 2 * point.y) * direction.x;
    return fabs(off) <= (box.high.x - box.low.x) * fabs(direction.y) +
                            (box.high.y - box.low.y) * fabs(direction.x);
}

static inline size_t bucket_along(double offset, double per_unit, size_t count) {
    return (size_t)MIN(MAX((int64_t)(offset * per_unit), 0), (int64_t)count - 1);
}

static inline size_t column_of(const Segments *segments, double x) {
    const WallIndex *index = segments->index;
    return bucket_along(x - segments->bounds.low.x, index->per_unit, index->columns);
}

static inline size_t row_of(const Segments *segments, double y) {
    const WallIndex *index = segments->index;
    return bucket_along(y - segments->bounds.low.y, index->per_unit, index->rows);
}

// Adds 1 to the cursor of each bucket that the wall touches, after entering it there if `entries`.
static void enter_wall(const Segments *segments, uint32_t id, uint32_t *cursors,
                       uint32_t *entries) {
    const WallIndex *index = segments->index;
    const Wall *wall = &segments->walls[id];
    Rectangle box = wall_bounds(segments, wall);
    double margin = 4 * segments->skin;
    for (size_t row = row_of(segments, box.low.y); row <= row_of(segments, box.high.y); row++) {
        double left = box.low.x, right = box.high.x;
        if (fabs(wall->along.y) > 1e-3) { // a flatter wall spans few rows
            double bottom = segments->bounds.low.y + (double)row / index->per_unit - margin;
            double slope = wall->along.x / wall->along.y;
            double enters = wall->centre.x + (bottom - wall->centre.y) * slope;
            double leaves = enters + (1 / index->per_unit + 2 * margin) * slope;
            left = fmax(left, fmin(enters, leaves) - margin);
            right = fmin(right, fmax(enters, leaves) + margin);
        }
        for (size_t at = column_of(segments, left); at <= column_of(segments, right); at++) {
            uint32_t place = cursors[row * index->columns + at]++;
            if (entries)
                entries[place] = id;
        }
    }
}

// Moves the walls centred in the lower half of `centres` to the front, and returns their count.
static uint32_t halve(const Segments *segments, uint32_t *ids, uint32_t count, Rectangle centres) {
    bool wide = centres.high.x - centres.low.x > centres.high.y - centres.low.y;
    double middle = (wide ? centres.low.x + centres.high.x : centres.low.y + centres.high.y) / 2;
    uint32_t lower = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t id = ids[i];
        if ((wide ? segments->walls[id].centre.x : segments->walls[id].centre.y) < middle) {
            ids[i] = ids[lower];
            ids[lower++] = id;
        }
    }
    return lower && lower < count ? lower : count / 2;
}

static void grow_tree(const Segments *segments, uint32_t first, uint32_t count) {
    WallIndex *index = segments->index;
    Rectangle bounds = NOWHERE, centres = NOWHERE;
    for (uint32_t i = first; i < first + count; i++) {
        const Wall *wall = &segments->walls[index->entries[i]];
        Rectangle box = wall_bounds(segments, wall);
        bounds = including(including(bounds, box.low), box.high);
        centres = including(centres, wall->centre);
    }
    size_t at = index->node_count++;
    RESERVE(index->nodes, index->node_capacity, index->node_count);
    bool leaf = count <= LEAF_WALLS;
    if (!leaf) {
        uint32_t lower = halve(segments, index->entries + first, count, centres);
        grow_tree(segments, first, lower);
        grow_tree(segments, first + lower, count - lower);
    }
    index->nodes[at] = (Node){bounds, first, leaf ? count : 0, (uint32_t)index->node_count};
}

// Buckets are as wide as a move, unless that would make far more buckets or entries than walls.
static void build_index(Segments *segments, double reach) {
    Point size = advanced(segments->bounds.high, segments->bounds.low, -1);
    double most = BUCKETS_PER_WALL * (double)segments->count + 4096, length = 0;
    for (size_t i = 0; i < segments->count; i++)
        length += 2 * segments->walls[i].half_length;
    double width = fmax(reach, fmax(sqrt(size.x * size.y / most), length / most));
    WallIndex *index = segments->index = NEW(WallIndex, 1);
    index->per_unit = 1 / width;
    index->columns = (size_t)(size.x / width) + 1;
    index->rows = (size_t)(size.y / width) + 1;
    size_t buckets = index->columns * index->rows;
    uint32_t *ends = NEW(uint32_t, buckets + 1);
    for (uint32_t id = 0; id < segments->count; id++)
        enter_wall(segments, id, ends + 1, NULL);
    for (size_t bucket = 0; bucket < buckets; bucket++)
        ends[bucket + 1] += ends[bucket];
    index->entries = NEW(uint32_t, ends[buckets]);
    for (uint32_t id = 0; id < segments->count; id++)
        enter_wall(segments, id, ends, index->entries);
    index->first_node = NEW(uint32_t, buckets + 1);
    for (uint32_t bucket = 0, first = 0; bucket < buckets; first = ends[bucket++]) {
        if (ends[bucket] > first)
            grow_tree(segments, first, ends[bucket] - first);
        index->first_node[bucket + 1] = (uint32_t)index->node_count;
    }
    free(ends);
}

Rectangle segments_bounds(const Segment *segments, size_t count) {
    Rectangle bounds = NOWHERE;
    for (size_t i = 0; i < count; i++)
        bounds = including(including(bounds, segments[i].from), segments[i].to);
    return bounds;
}

static void add_wall(Segments *segments, Point from, Point to) {
    Point span = advanced(to, from, -1);
    double length = hypot(span.x, span.y);
    segments->walls[segments->count++] =
        (Wall){advanced(from, span, 0.5), {span.x / length, span.y / length}, length / 2};
}

Segments segments_build(const Segment *list, size_t count, double reach) {
    Segments segments = {.walls = NEW(Wall, count + 4), .bounds = segments_bounds(list, count)};
    Point low = segments.bounds.low, high = segments.bounds.high;
    segments.skin =
        SKIN_PER_COORDINATE * fmax(fmax(reach, fmax(-low.x, -low.y)), fmax(high.x, high.y));
    for (size_t i = 0; i < count; i++)
        add_wall(&segments, list[i].from, list[i].to);
    Point corners[] = {low, {high.x, low.y}, high, {low.x, high.y}, low};
    for (size_t i = 0; i < 4; i++)
        add_wall(&segments, corners[i], corners[i + 1]);
    build_index(&segments, reach);
    return segments;
}

void segments_free(Segments *segments) {
    free(segments->index->first_node);
    free(segments->index->entries);
    free(segments->index->nodes);
    free(segments->index);
    free(segments->walls);
}

typedef struct {
    Point from, move;
    double share; // of the move, before it meets a wall; 1 if it meets none
    Point normal; // of the surface met
    bool on_wall; // `from` is within twice the skin of one
} Path;

// In the wall's own frame: x along it, and y across.
static inline Point seen_from(const Wall *wall, Point vector) {
    return (Point){vector.x * wall->along.x + vector.y * wall->along.y,
                   vector.y * wall->along.x - vector.x * wall->along.y};
}

// A surface counts only while the walker moves towards it. Faces and ends overlap a little, so
// that no path slips between them.
static inline void try_wall(Path *path, const Wall *wall, double skin) {
    Point at = seen_from(wall, advanced(path->from, wall->centre, -1));
    Point move = seen_from(wall, path->move);
    double end = wall->half_length + skin, slack = skin / 4;
    double before = at.y, after = at.y + move.y;
    if (MIN(before, after) > 2 * skin || MAX(before, after) < -2 * skin)
        return;
    path->on_wall |= fabs(at.y) <= 2 * skin && fabs(at.x) <= end + skin;
    if (at.y * move.y < 0) {
        double share = MAX(fabs(at.y) - skin, 0) / fabs(move.y);
        if (share < path->share && fabs(at.x + share * move.x) <= end + slack) {
            path->share = share;
            path->normal = (Point){-wall->along.y, wall->along.x};
        }
    }
    if (at.x * move.x < 0 && fabs(at.x) > end - slack) {
        double share = MAX(fabs(at.x) - end, 0) / fabs(move.x);
        if (share < path->share && fabs(at.y + share * move.y) <= skin + slack) {
            path->share = share;
            path->normal = wall->along;
        }
    }
}

static inline bool overlap(Rectangle a, Rectangle b) {
    return (a.low.x <= b.high.x) & (b.low.x <= a.high.x) & (a.low.y <= b.high.y) &
           (b.low.y <= a.high.y);
}

static inline Path trace(const Segments *segments, Point from, Point move) {
    const WallIndex *index = segments->index;
    Path path = {from, move, .share = 1};
    Rectangle swept = including((Rectangle){from, from}, advanced(from, move, 1));
    size_t left = column_of(segments, swept.low.x), right = column_of(segments, swept.high.x);
    size_t top = row_of(segments, swept.high.y);
    for (size_t row = row_of(segments, swept.low.y); row <= top; row++) {
        const uint32_t *first_node = index->first_node + row * index->columns;
        for (uint32_t at = first_node[left]; at < first_node[right + 1];) {
            const Node *node = &index->nodes[at];
            bool near = overlap(swept, node->bounds) && line_meets(from, move, node->bounds);
            for (uint32_t i = 0; near && i < node->count; i++)
                try_wall(&path, &segments->walls[index->entries[node->first + i]], segments->skin);
            at = near ? at + 1 : node->after;
        }
    }
    return path;
}

// v' = v - 2 (v . n) n
bool segments_move(const Segments *segments, Point *walker, Point move) {
    for (int bounce = 0; bounce < MOST_BOUNCES; bounce++) {
        Path path = trace(segments, *walker, move);
        *walker = advanced(*walker, move, path.share);
        if (path.share == 1)
            return true;
        move = advanced(move, path.normal, -2 * (move.x * path.normal.x + move.y * path.normal.y));
        move = advanced((Point){0}, move, 1 - path.share);
    }
    return false;
}

bool segments_admit(const Segments *segments, Point point) {
    return overlap(segments->bounds, (Rectangle){point, point}) &&
           !trace(segments, point, (Point){0}).on_wall;
}

bool segments_clear(const Segments *segments, Point from, Point to) {
    return trace(segments, from, advanced(to, from, -1)).share == 1;
}
