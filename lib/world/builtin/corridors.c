// A maze of unit squares as a continuous world, stepped four walkers at a time without branches.
//
// A move of less than 1 along each axis meets at most one line of each kind, and a bounce off one
// changes only that axis. So its outcome follows from its square, its two signs and which line it
// meets first, and a table holds all eight.
#include "base/pack.h"
#include "world/builtin/walker.h"

enum { GOES_RIGHT = 1, GOES_UP = 2, X_FIRST = 4, HEADINGS = 8 };
enum { BOUNCES_X = 1, BOUNCES_Y = 2 };

typedef struct {
    Walker walker;
    Maze maze;         // without its labels
    uint16_t *bounces; // per square, two bits for each heading
} Corridors;

// Walkers keep this far inside their squares, so that rounding never changes which one that is.
static const double MARGIN = 0x1p-32;

// Four walkers along one axis.
typedef struct {
    Pack end;         // of a straight move
    Pack line;        // the next one ahead
    Pack own, next;   // where the squares before and beyond that line begin
    Pack gap, length; // the distance to the line, and that of the move
    PackMask rising;
} Track;

INLINED Track track_of(Pack at, Pack move) {
    Track track = {.end = at + move, .length = pack_abs(move), .rising = move > 0};
    track.own = __builtin_convertvector(__builtin_convertvector(at, PackIndex), Pack);
    Pack one_if_rising = pack_if(track.rising, pack_of(1));
    track.line = track.own + one_if_rising;
    track.next = track.line + (one_if_rising - 1);
    track.gap = pack_abs(track.line - at);
    return track;
}

// Returns where the move ends, and sets `own` to the square there.
INLINED Pack track_follow(Track *track, PackMask wall) {
    PackMask crosses = track->length > track->gap;
    Pack end = pack_select(crosses & wall, 2 * track->line - track->end, track->end);
    track->own = pack_select(crosses & ~wall, track->next, track->own);
    return pack_min(pack_max(end, track->own + MARGIN), track->own + (1 - MARGIN));
}

// BOUNCES_X and BOUNCES_Y, in the lowest bits.
INLINED PackBits walls_ahead(PackBits bounces, const Track *x, const Track *y) {
    PackMask sooner = x->gap * y->length < y->gap * x->length;
    PackMask x_first = (y->length <= y->gap) | ((x->length > x->gap) & sooner);
    return bounces >> (PackBits)((x->rising & 2 * GOES_RIGHT) | (y->rising & 2 * GOES_UP) |
                                 (x_first & 2 * X_FIRST));
}

INLINED PackMask has_bit(PackBits bits, uint64_t bit) {
    return (bits & bit) == bit;
}

// A move that meets two lines of one kind is cut into parts that do not.
INLINED void move_far(const Corridors *world, Lanes *lanes, size_t lane, Point move) {
    int parts = (int)fmax(fabs(move.x), fabs(move.y)) + 2;
    move = advanced((Point){0}, move, 1.0 / parts);
    double *at = memcpy(lanes->state + 2 * lane, lanes->previous + 2 * lane, 2 * sizeof *at);
    for (int part = 0; part < parts; part++) {
        Track x = track_of(pack_of(at[0]), pack_of(move.x));
        Track y = track_of(pack_of(at[1]), pack_of(move.y));
        size_t square = (size_t)(y.own[0] * world->maze.width + x.own[0]);
        PackBits walls = walls_ahead((PackBits){world->bounces[square]}, &x, &y);
        at[0] = track_follow(&x, has_bit(walls, BOUNCES_X))[0];
        at[1] = track_follow(&y, has_bit(walls, BOUNCES_Y))[0];
        move.x *= walls[0] & BOUNCES_X && x.length[0] > x.gap[0] ? -1 : 1;
        move.y *= walls[0] & BOUNCES_Y && y.length[0] > y.gap[0] ? -1 : 1;
        lanes->region[lane] = (uint32_t)(y.own[0] * world->maze.width + x.own[0]);
    }
    lanes->reward[lane] = lanes->region[lane] == world->walker.goal;
}

WIDEST_REGISTERS static void step(Lanes *lanes, uint32_t live) {
    const Corridors *world = lanes->simulator->world;
    const double *action = lanes->action, *previous = lanes->previous;
    double deviation = world->walker.deviation, width = world->maze.width,
           goal = world->walker.goal;
    double *state = lanes->state;
    size_t span = PACK * lanes_spanned(live, PACK);
    uint64_t bounces[MOST_LANES];
    for (size_t lane = 0; lane < span; lane++)
        bounces[lane] = world->bounces[lanes->region[lane]];
    for (uint32_t idle = ~live & UINT32_MAX >> (MOST_LANES - MAX(span, 1)); idle;)
        bounces[take_lane(&idle)] = UINT16_MAX; // walled in, since its state may be stale
    Jitter jitter;
    draw_jitter(lanes, live, &jitter);

    PackMask far = {0}, lane_bits = {1, 2, 4, 8};
    for (size_t lane = 0; lane < span; lane += PACK, lane_bits <<= PACK) {
        Pack at_x, at_y, move_x, move_y;
        pack_load_pairs(previous + 2 * lane, &at_x, &at_y);
        pack_load_pairs(action + 2 * lane, &move_x, &move_y);
        Track x = track_of(at_x, move_x + deviation * pack_of_floats(jitter.x + lane));
        Track y = track_of(at_y, move_y + deviation * pack_of_floats(jitter.y + lane));
        far |= lane_bits & (pack_max(x.length - x.gap, y.length - y.gap) >= 1);
        PackBits walls;
        memcpy(&walls, bounces + lane, sizeof walls);
        walls = walls_ahead(walls, &x, &y);
        pack_store_pairs(state + 2 * lane, track_follow(&x, has_bit(walls, BOUNCES_X)),
                         track_follow(&y, has_bit(walls, BOUNCES_Y)));
        Pack square = y.own * width + x.own;
        Pack reward = pack_if(square == goal, pack_of(1));
        PackIndex region = __builtin_convertvector(square, PackIndex);
        memcpy(lanes->region + lane, &region, sizeof region);
        memcpy(lanes->reward + lane, &reward, sizeof reward);
    }
    for (live &= (uint32_t)(far[0] | far[1] | far[2] | far[3]); live;) {
        size_t lane = take_lane(&live);
        move_far(world, lanes, lane, walker_move(&world->walker, lanes, &jitter, lane));
    }
}

static uint32_t square_of(const Maze *maze, Point at) {
    return MIN((uint32_t)at.y, maze->height - 1) * maze->width +
           MIN((uint32_t)at.x, maze->width - 1);
}

static Point start_of(const Simulator *simulator, const double *start) {
    const Corridors *world = simulator->world;
    if (!start)
        return world->walker.start;
    const Maze *maze = &world->maze;
    Point at = {start[0], start[1]};
    if (at.x == maze->width || at.y == maze->height ||
        (at.x == floor(at.x) && maze_has_wall(maze, square_of(maze, at), SIDE_LEFT)) ||
        (at.y == floor(at.y) && maze_has_wall(maze, square_of(maze, at), SIDE_DOWN)))
        fail_start_on_wall(simulator, at);
    return at;
}

static void reset(Lanes *lanes, size_t lane, const double *start) {
    const Corridors *world = lanes->simulator->world;
    Point at = start_of(lanes->simulator, start);
    walker_reset(lanes, lane, at, square_of(&world->maze, at));
}

static void mark_reachable(const Simulator *simulator, const double *start, bool *regions) {
    const Maze *maze = &((const Corridors *)simulator->world)->maze;
    uint32_t first = square_of(maze, start_of(simulator, start)), count = 0;
    uint32_t *waiting = NEW(uint32_t, simulator->regions.count);
    if (!regions[first])
        regions[waiting[count++] = first] = true;
    while (count) {
        uint32_t square = waiting[--count];
        for (Side side = 0; side < SIDES; side++)
            if (!maze_has_wall(maze, square, side) && !regions[maze_beyond(maze, square, side)])
                regions[waiting[count++] = maze_beyond(maze, square, side)] = true;
    }
    free(waiting);
}

// The second line is met from the square that the first leaves the walker in.
static unsigned bounces_of(const Maze *maze, uint32_t square, unsigned heading) {
    Side across = heading & GOES_RIGHT ? SIDE_RIGHT : SIDE_LEFT;
    Side along = heading & GOES_UP ? SIDE_UP : SIDE_DOWN;
    Side first = heading & X_FIRST ? across : along;
    uint32_t later = maze_has_wall(maze, square, first) ? square : maze_beyond(maze, square, first);
    return maze_has_wall(maze, first == across ? square : later, across) * BOUNCES_X |
           maze_has_wall(maze, first == along ? square : later, along) * BOUNCES_Y;
}

static void release(void *world) {
    maze_free(&((Corridors *)world)->maze);
    free(((Corridors *)world)->bounces);
    free(world);
}

Simulator *maze_simulator(Maze maze, Spec spec) {
    uint32_t squares = maze.width * maze.height, start_row = maze.start / maze.width;
    Corridors world = {
        .walker = {{maze.start % maze.width + 0.5, start_row + 0.5}, .goal = maze.goal},
        .maze = maze,
        .bounces = NEW(uint16_t, squares),
    };
    world.maze.labels = (Labels){0};
    for (uint32_t square = 0; square < squares; square++)
        for (unsigned heading = 0; heading < HEADINGS; heading++)
            world.bounces[square] |= bounces_of(&maze, square, heading) << 2 * heading;
    Rectangle bounds = {.high = {maze.width, maze.height}};
    Simulator simulator = walker_simulator(spec, &world.walker, bounds, 1, maze.labels);
    simulator.world = COPY(&world, 1);
    simulator.mark_reachable = mark_reachable;
    simulator.reset = reset;
    simulator.step = step;
    simulator.release = release;
    return COPY(&simulator, 1);
}

static Simulator *make_gridworld(Spec spec) {
    return maze_simulator(maze_of_thesis(), spec);
}

const Builtin gridworld_continuous_world = {
    {"gridworld-continuous", WALKER_KEYS, "the same maze, with real states and moves"},
    .simulator = make_gridworld,
};
