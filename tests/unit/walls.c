#include "check.h"
#include "world/builtin/walker.h"

enum { STEPS = 10000000 };

static double signed_unit(Random *random) {
    return 2 * random_unit(random) - 1;
}

// By the parity of the edges that a ray to the right meets.
static bool inside(const Segment *edges, size_t count, Point at) {
    bool odd = false;
    for (const Segment *edge = edges; edge < edges + count; edge++) {
        long double rise = (long double)edge->to.y - edge->from.y;
        if ((edge->from.y > at.y) != (edge->to.y > at.y))
            odd ^= at.x < edge->from.x + (at.y - edge->from.y) / rise * (edge->to.x - edge->from.x);
    }
    return odd;
}

// A star with sharp points. Some moves aim straight at a corner, and some run along a wall.
static void nothing_leaves_a_slanted_room(size_t corners, double inner, Point centre,
                                          size_t steps) {
    Segment *edges = NEW(Segment, corners);
    for (size_t i = 0; i < corners; i++) {
        double angle = 0.3 + 2 * M_PI * (double)i / (double)corners;
        edges[i].from = edges[(i + corners - 1) % corners].to =
            advanced(centre, (Point){cos(angle), sin(angle)}, i % 2 ? inner : 3);
    }
    Segments segments = segments_build(edges, corners, 1);
    Random random = random_stream(corners, 0);
    Point at = centre;
    for (size_t step = 0; step < steps; step++) {
        const Segment *edge = &edges[random_below(&random, corners)];
        Point move = {signed_unit(&random), signed_unit(&random)};
        if (step % 64 < 3)
            move = advanced(edge->from, at, -1);
        if (step % 64 == 3)
            move = advanced(edge->to, edge->from, -1);
        CHECK(segments_move(&segments, &at, move));
        CHECK(inside(edges, corners, at));
    }
    segments_free(&segments);
    free(edges);
}

// In an empty room of side 1, a bouncing path is a straight one folded up.
static void bounces_fold_a_straight_line(void) {
    Segment room[] = {{{0, 0}, {1, 0}}, {{0, 0}, {0, 1}}};
    Segments segments = segments_build(room, 2, 1);
    Random random = random_stream(1, 0);
    for (int i = 0; i < 1000; i++) {
        Point move = {300 * signed_unit(&random), 7 * signed_unit(&random)}, at = {0.25, 0.5};
        CHECK(segments_move(&segments, &at, move));
        CHECK(fabs(at.x - fabs(remainder(0.25 + move.x, 2))) < 1e-7);
        CHECK(fabs(at.y - fabs(remainder(0.5 + move.y, 2))) < 1e-7);
    }
    segments_free(&segments);
}

static void the_end_of_a_wall_stops_a_walker(void) {
    Segment room[] = {{{0, 0}, {4, 0}}, {{0, 0}, {0, 4}}, {{2, 2}, {3, 2}}};
    Segments segments = segments_build(room, 3, 1);
    Point at = {1.5, 2};
    CHECK(segments_move(&segments, &at, (Point){0.75, 0}));
    CHECK_CLOSE(at.x, 1.75, 1e-9);
    segments_free(&segments);
}

static Segments walls_of(const Maze *maze) {
    Segment list[2 * 25];
    size_t count = 0;
    for (uint32_t square = 0; square < 25; square++) {
        Point corner = {square % 5, floor(square / 5.0)};
        if (maze_has_wall(maze, square, SIDE_LEFT))
            list[count++] = (Segment){corner, {corner.x, corner.y + 1}};
        if (maze_has_wall(maze, square, SIDE_DOWN))
            list[count++] = (Segment){corner, {corner.x + 1, corner.y}};
    }
    return segments_build(list, count, 1);
}

static Simulator *simulator_of(const char *name) {
    return world_load(&name, 1, &(WorldOptions){.takes_simulators = true}).simulator;
}

// The maze's table and the tracer share no code, and must agree on every step.
static void nothing_crosses_the_maze(void) {
    Simulator *simulator = simulator_of("gridworld-continuous:noise=0");
    Maze maze = maze_of_thesis();
    Segments segments = walls_of(&maze);
    Lanes *lanes = lanes_open(simulator, MOST_LANES);
    Random random = random_stream(2, 0);
    for (size_t lane = 0; lane < MOST_LANES; lane++)
        lanes_reset(lanes, lane, lane, NULL);
    for (size_t round = 0; round < STEPS / MOST_LANES; round++) {
        for (size_t i = 0; i < 2 * (size_t)MOST_LANES; i++)
            lanes->action[i] = (round % 64 ? 1.1 : 4) * signed_unit(&random);
        lanes_step(lanes, UINT32_MAX);
        for (size_t lane = 0, i = 0; lane < MOST_LANES; lane++, i += 2) {
            Point at = {lanes->previous[i], lanes->previous[i + 1]};
            CHECK(segments_move(&segments, &at, (Point){lanes->action[i], lanes->action[i + 1]}));
            CHECK(fabs(at.x - lanes->state[i]) + fabs(at.y - lanes->state[i + 1]) < 1e-8);
            CHECK(lanes->region[lane] == 5 * floor(lanes->state[i + 1]) + floor(lanes->state[i]));
            CHECK(lanes->reward[lane] == (lanes->region[lane] == 2));
        }
    }
    lanes_close(lanes);
    segments_free(&segments);
    maze_free(&maze);
    simulator_free(simulator);
}

// Idle lanes are stepped along with their neighbours, and must not stray off the maze's table.
static void idle_lanes_stay_in_the_maze(void) {
    Simulator *simulator = simulator_of("gridworld-continuous:noise=1");
    Lanes *lanes = lanes_open(simulator, MOST_LANES);
    for (size_t round = 0; round < 5000; round++) {
        size_t lane = round % 3 ? MOST_LANES - 1 : 0;
        lanes_reset(lanes, lane, round, NULL);
        lanes_step(lanes, 1U << lane);
        for (size_t i = 0; i < MOST_LANES; i++)
            CHECK(lanes->region[i] < 25);
    }
    lanes_close(lanes);
    simulator_free(simulator);
}

static void noise_is_normal(void) {
    enum { ROUNDS = 250000, DRAWS = 2 * ROUNDS * NOISE_GROUP };
    Random lanes[NOISE_GROUP];
    for (size_t i = 0; i < NOISE_GROUP; i++)
        lanes[i] = random_stream(3, i);
    double below[7] = {0}, squares = 0, products = 0;
    for (int round = 0; round < ROUNDS; round++) {
        float drawn[2 * NOISE_GROUP];
        draw_normals(lanes, 1, drawn, drawn + NOISE_GROUP);
        for (size_t i = 0; i < COUNT_OF(drawn); i++) {
            squares += drawn[i] * drawn[i];
            products += drawn[i] * drawn[i ^ NOISE_GROUP];
            for (int k = 0; k < 7; k++)
                below[k] += drawn[i] < (float)(k - 3);
        }
    }
    CHECK_CLOSE(squares / DRAWS, 1, 0.003);
    CHECK(fabs(products / DRAWS) < 0.003);
    for (int k = 0; k < 7; k++) {
        double p = erfc((3 - k) / M_SQRT2) / 2;
        CHECK(fabs(below[k] / DRAWS - p) < 4 * sqrt(p * (1 - p) / DRAWS));
    }
}

int main(void) {
    noise_is_normal();
    idle_lanes_stay_in_the_maze();
    bounces_fold_a_straight_line();
    the_end_of_a_wall_stops_a_walker();
    nothing_crosses_the_maze();
    nothing_leaves_a_slanted_room(10, 1.5, (Point){0, 0}, STEPS);
    nothing_leaves_a_slanted_room(6, 0.05, (Point){1e5, -3e4}, 100000);
    nothing_leaves_a_slanted_room(400, 2.5, (Point){0, 0}, 50000);
}
