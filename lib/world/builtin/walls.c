// The `walls` world: any wall segments from a table, or else a maze.
#include "stream/columns.h"
#include "stream/field.h"
#include "world/builtin/rooms.h"
#include "world/builtin/walker.h"

enum { MOST_WALLS = 10000000, MOST_REGIONS = 1 << 22, MOST_PROBES = 1 << 20, PROBES_PER_REACH = 9 };
enum { USUAL_SIZE = 10 };

// Further out than this many moves, a wall's skin would be thicker than a thousandth of one.
static const double FURTHEST = 1e8;

typedef struct {
    Walker walker;
    Segments segments;
    Rooms rooms;
    double reach;           // the side of a region too
    uint32_t columns, rows; // of regions, numbered by rows from the low corner
} Walls;

static uint32_t region_of(const Walls *walls, Point at) {
    Point offset = advanced(at, walls->segments.bounds.low, -1);
    uint32_t column = (uint32_t)(offset.x / walls->reach),
             row = (uint32_t)(offset.y / walls->reach);
    return MIN(row, walls->rows - 1) * walls->columns + MIN(column, walls->columns - 1);
}

static Point start_of(const Simulator *simulator, const double *start) {
    const Walls *walls = simulator->world;
    Point at = start ? (Point){start[0], start[1]} : walls->walker.start;
    if (!segments_admit(&walls->segments, at))
        fail_start_on_wall(simulator, at);
    return at;
}

static void reset(Lanes *lanes, size_t lane, const double *start) {
    Point at = start_of(lanes->simulator, start);
    walker_reset(lanes, lane, at, region_of(lanes->simulator->world, at));
}

static void step(Lanes *lanes, uint32_t live) {
    const Walls *walls = lanes->simulator->world;
    Jitter jitter;
    draw_jitter(lanes, live, &jitter);
    while (live) {
        size_t lane = take_lane(&live);
        Point at = {lanes->previous[2 * lane], lanes->previous[2 * lane + 1]};
        if (!segments_move(&walls->segments, &at,
                           walker_move(&walls->walker, lanes, &jitter, lane)))
            fail("%s: one step bounced a million times near %g,%g; set a smaller reach",
                 lanes->simulator->name, at.x, at.y);
        lanes->state[2 * lane] = at.x;
        lanes->state[2 * lane + 1] = at.y;
        lanes->region[lane] = region_of(walls, at);
        lanes->reward[lane] = lanes->region[lane] == walls->walker.goal;
    }
}

static void mark_reachable(const Simulator *simulator, const double *start, bool *regions) {
    const Walls *walls = simulator->world;
    const Rooms *rooms = &walls->rooms;
    Point at = start_of(simulator, start);
    uint32_t room = rooms_at(rooms, at);
    regions[region_of(walls, at)] = true;
    for (size_t probe = 0; room != NONE && probe < rooms->columns * rooms->rows; probe++)
        if (rooms->room[probe] == room)
            regions[region_of(walls, rooms_probe(rooms, probe))] = true;
}

static void release(void *world) {
    Walls *walls = world;
    free(walls->rooms.room);
    segments_free(&walls->segments);
    free(walls);
}

typedef struct {
    size_t columns[4];
    double reach;
    Segment *segments;
    size_t count, capacity;
} Plan;

static void take_segment(void *context, const Row *row) {
    Plan *plan = context;
    double v[4];
    for (size_t i = 0; i < 4; i++)
        if (fabs(v[i] = field_number(row, plan->columns[i])) > FURTHEST * plan->reach)
            fail_field(row, plan->columns[i], "a coordinate within 1e8 times the reach");
    if (v[0] == v[2] && v[1] == v[3]) // a polygon's repeated corner
        return;
    if (plan->count == MOST_WALLS)
        fail_at(row->place, "there are more than %d walls", MOST_WALLS);
    RESERVE(plan->segments, plan->capacity, plan->count + 1);
    plan->segments[plan->count++] = (Segment){{v[0], v[1]}, {v[2], v[3]}};
}

static Plan read_plan(Source *source, double reach) {
    Reader *reader = reader_open(source, NULL, 0, "x1");
    Plan plan = {.reach = reach};
    static const char *const names[] = {"x1", "y1", "x2", "y2"};
    for (size_t i = 0; i < 4; i++)
        plan.columns[i] = column_require(reader, text_of(names[i]));
    reader_each(reader, take_segment, &plan);
    reader_close(reader);
    return plan;
}

static Walls *build_walls(const Plan *plan, const char *file) {
    Rectangle bounds = segments_bounds(plan->segments, plan->count);
    Point size = advanced(bounds.high, bounds.low, -1);
    if (!(size.x > 0 && size.y > 0))
        fail("%s: the walls span no area", file);
    double columns = ceil(size.x / plan->reach * (1 - 1e-12));
    double rows = ceil(size.y / plan->reach * (1 - 1e-12));
    if (columns * rows > MOST_REGIONS)
        fail("%s: the walls span %g by %g moves, which is over %d regions; set a larger reach",
             file, columns, rows, MOST_REGIONS);
    Walls *walls = NEW(Walls, 1);
    walls->reach = plan->reach;
    walls->columns = (uint32_t)columns;
    walls->rows = (uint32_t)rows;
    walls->segments = segments_build(plan->segments, plan->count, plan->reach);

    // An odd number to a side puts a probe at the centre of each region.
    double per_reach = PROBES_PER_REACH;
    while (per_reach > 1 && columns * rows * per_reach * per_reach > MOST_PROBES)
        per_reach -= 2;
    walls->rooms = rooms_find(&walls->segments, plan->reach / per_reach);
    Point centre = advanced(bounds.low, size, 0.5);
    uint32_t probe = rooms_nearest_in_largest(&walls->rooms, centre);
    if (probe != NONE && !(segments_admit(&walls->segments, centre) &&
                           rooms_at(&walls->rooms, centre) == walls->rooms.room[probe]))
        centre = rooms_probe(&walls->rooms, probe);
    walls->walker = (Walker){centre, .goal = NONE};
    return walls;
}

static Simulator *segments_simulator(Source *source, const char *file, Spec spec) {
    double reach = spec_has(spec, "reach") ? spec_number(spec, "reach", 1e-100, 1e100) : 1;
    Plan plan = read_plan(source, reach);
    Walls *walls = build_walls(&plan, file);
    free(plan.segments);
    Labels regions = labels_numbered(1, (size_t)walls->columns * walls->rows);
    Simulator simulator =
        walker_simulator(spec, &walls->walker, walls->segments.bounds, reach, regions);
    simulator.world = walls;
    simulator.mark_reachable = mark_reachable;
    simulator.reset = reset;
    simulator.step = step;
    simulator.release = release;
    return COPY(&simulator, 1);
}

static Simulator *make(Spec spec) {
    if (spec_has(spec, "file") && spec_has(spec, "size"))
        fail_usage("'%s': expected file=FILE, or size=N for a random maze, but not both",
                   spec.text);
    char *file = spec_has(spec, "file") ? text_copy(spec_text(spec, "file")) : NULL;
    Source *source = file ? source_open(file) : NULL;
    Simulator *simulator;
    if (source && !maze_recognises(source)) {
        simulator = segments_simulator(source, file, spec);
    } else if (spec_has(spec, "reach")) {
        fail_usage("'%s': reach is for segments; in a maze it is one square", spec.text);
    } else if (source) {
        simulator = maze_simulator(maze_read(source), spec);
        source_close(source);
    } else {
        uint32_t size = spec_has(spec, "size")
                            ? (uint32_t)spec_count(spec, "size", 2, MOST_MAZE_SIDE)
                            : USUAL_SIZE;
        simulator =
            maze_simulator(maze_carved(size, spec_count(spec, "seed", 0, UINT64_MAX)), spec);
    }
    free(file);
    return simulator;
}

const Builtin walls_world = {
    {"walls", "file=,reach=,size=,seed=1," WALKER_KEYS, "a walker among segments, or in a maze"},
    .simulator = make,
};
