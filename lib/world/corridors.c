// A maze of unit squares as a continuous world, stepped four walkers at a time without branches.
//
// A move of less than 1 along each axis meets at most one line of each kind, and a bounce off one
// changes only that axis. So its outcome follows from its square, its two signs and which line it
// meets first, and a table holds all eight.
#include "world/walker.h"

enum { GOES_RIGHT = 1, GOES_UP = 2, X_FIRST = 4, HEADINGS = 8 };
enum { BOUNCES_X = 1, BOUNCES_Y = 2 };

typedef struct {
    Walker walker;
    Maze maze;         // without its labels
    uint16_t *bounces; // per square, two bits for each heading
} Corridors;

// Walkers keep this far inside their squares, so that rounding never changes which one that is.
static const double MARGIN = 0x1p-32;

// Walkers along one axis.
typedef struct {
    Pack at, move;
    Pack square; // set by a move: `at`, rounded down
} Track;

typedef struct {
    PackMask rising, crosses;
    Pack line, gap, length; // the next line ahead, the distance to it, and that of the move
} Approach;

INLINED Approach track_approach(Track *track) {
    track->square = __builtin_convertvector(__builtin_convertvector(track->at, PackIndex), Pack);
    Approach approach = {.rising = track->move > 0, .length = pack_abs(track->move)};
    approach.line = track->square + pack_if(approach.rising, pack_of(1));
    approach.gap = pack_abs(approach.line - track->at);
    approach.crosses = approach.length > approach.gap;
    return approach;
}

INLINED void track_advance(Track *track, Approach approach, PackMask wall) {
    PackMask bounces = approach.crosses & wall, passes = approach.crosses & ~wall;
    Pack end = track->at + track->move;
    end += pack_if(bounces, 2 * (approach.line - end));
    track->square += pack_if(passes, 2 * (approach.line - track->square) - 1);
    track->at = pack_min(pack_max(end, track->square + MARGIN), track->square + (1 - MARGIN));
    track->move = (Pack)((PackMask)track->move ^ (bounces & INT64_MIN));
}

// Leaves `move` reflected too. Marks the walkers whose move was too long, and so came out wrong.
INLINED PackMask move_pack(const uint16_t *bounces, double columns, Track *x, Track *y) {
    Approach across = track_approach(x), along = track_approach(y);
    PackMask sooner = across.gap * along.length < along.gap * across.length;
    PackMask x_first = ~along.crosses | (across.crosses & sooner);
    PackMask shift =
        (across.rising & 2 * GOES_RIGHT) | (along.rising & 2 * GOES_UP) | (x_first & 2 * X_FIRST);
    PackIndex square = __builtin_convertvector(y->square * columns + x->square, PackIndex);
    PackBits walls = {bounces[square[0]], bounces[square[1]], bounces[square[2]],
                      bounces[square[3]]};
    walls >>= (PackBits)shift;
    track_advance(x, across, (walls & BOUNCES_X) == BOUNCES_X);
    track_advance(y, along, (walls & BOUNCES_Y) == BOUNCES_Y);
    return pack_max(across.length - across.gap, along.length - along.gap) >= 1;
}

// Cuts the lane's move into parts that are short enough.
INLINED void move_far(const Corridors *world, Lanes *lanes, size_t lane, double across,
                      double along) {
    int parts = (int)fmax(fabs(across), fabs(along)) + 2;
    Track x = {pack_of(lanes->previous[2 * lane]), pack_of(across / parts), {0}};
    Track y = {pack_of(lanes->previous[2 * lane + 1]), pack_of(along / parts), {0}};
    for (int part = 0; part < parts; part++)
        move_pack(world->bounces, world->maze.width, &x, &y);
    lanes->state[2 * lane] = x.at[0];
    lanes->state[2 * lane + 1] = y.at[0];
    lanes->region[lane] = (uint32_t)(y.square[0] * world->maze.width + x.square[0]);
    lanes->reward[lane] = lanes->region[lane] == world->walker.goal;
}

WIDEST_REGISTERS static void step(Lanes *lanes, uint32_t live) {
    const Corridors *world = lanes->simulator->world;
    const uint16_t *bounces = world->bounces;
    const double *previous = lanes->previous, columns = world->maze.width,
                 goal = world->walker.goal;
    double *state = lanes->state;
    Pack across[MOST_LANES / PACK], along[MOST_LANES / PACK];
    walker_moves(&world->walker, lanes, live, across, along);
    PackMask far = {0}, bits = {1, 2, 4, 8};
    for (size_t k = 0, packs = lanes_spanned(live, PACK); k < packs; k++, bits <<= PACK) {
        Track x = {.move = across[k]}, y = {.move = along[k]};
        pack_load_pairs(previous + 2 * k * PACK, &x.at, &y.at);
        far |= bits & move_pack(bounces, columns, &x, &y);
        pack_store_pairs(state + 2 * k * PACK, x.at, y.at);
        Pack square = y.square * columns + x.square, reward = pack_if(square == goal, pack_of(1));
        PackIndex region = __builtin_convertvector(square, PackIndex);
        memcpy(lanes->region + k * PACK, &region, sizeof region);
        memcpy(lanes->reward + k * PACK, &reward, sizeof reward);
    }
    for (live &= (uint32_t)(far[0] | far[1] | far[2] | far[3]); live;) {
        size_t lane = take_lane(&live);
        move_far(world, lanes, lane, across[lane / PACK][lane % PACK],
                 along[lane / PACK][lane % PACK]);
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
    lanes->state[2 * lane] = at.x;
    lanes->state[2 * lane + 1] = at.y;
    lanes->region[lane] = square_of(&world->maze, at);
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
