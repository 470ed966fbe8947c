#include "world/builtin/walker.h"

_Static_assert(MOST_LANES == MOST_NOISE_GROUPS * NOISE_GROUP, "noise must cover every lane");

// A lone lane fills the registers with its next steps' noise, which comes to the same numbers.
typedef struct {
    Jitter drawn;
    size_t left;
} Ahead;

void draw_jitter(Lanes *lanes, uint32_t live, Jitter *jitter) {
    if (lanes->count > 1) {
        draw_normals(lanes->noise, lanes_spanned(live, NOISE_GROUP), jitter->x, jitter->y);
        return;
    }
    Ahead *ahead = lanes->private;
    if (!ahead->left) {
        Random steps[MOST_LANES];
        for (; ahead->left < MOST_LANES; random_bits(lanes->noise))
            steps[ahead->left++] = *lanes->noise;
        draw_normals(steps, MOST_NOISE_GROUPS, ahead->drawn.x, ahead->drawn.y);
    }
    size_t at = MOST_LANES - ahead->left--;
    for (size_t lane = 0; lane < NOISE_GROUP; lane++) {
        jitter->x[lane] = ahead->drawn.x[at];
        jitter->y[lane] = ahead->drawn.y[at];
    }
}

void walker_reset(Lanes *lanes, size_t lane, Point at, uint32_t region) {
    lanes->state[2 * lane] = at.x;
    lanes->state[2 * lane + 1] = at.y;
    lanes->region[lane] = region;
    if (lanes->seeded)
        ((Ahead *)lanes->private)->left = 0;
}

static void open_lanes(Lanes *lanes) {
    lanes->private = NEW(Ahead, 1);
}

static void close_lanes(Lanes *lanes) {
    free(lanes->private);
}

Simulator walker_simulator(Spec spec, Walker *walker, Rectangle bounds, double reach,
                           Labels regions) {
    walker->deviation = reach * sqrt(spec_number(spec, "noise", 0, 100));
    if (spec_has(spec, "goal")) {
        Text goal = spec_text(spec, "goal");
        walker->goal = labels_find(&regions, goal);
        if (walker->goal == NONE) {
            Nearest nearest = labels_nearest(&regions, goal);
            fail_usage("'%s': there is no region '%.*s'%s", spec.text, SHOWN(goal),
                       nearest_hint(&nearest));
        }
    }
    Simulator simulator = {
        .name = text_copy(text_of(spec.text)),
        .states = space_of_box("x,y", (double[]){bounds.low.x, bounds.low.y},
                               (double[]){bounds.high.x, bounds.high.y}),
        .actions = space_of_box("x,y", (double[]){-reach, -reach}, (double[]){reach, reach}),
        .regions = regions,
        .takes_start = true,
        .open = open_lanes,
        .close = close_lanes,
    };
    simulator.states.reach = reach;
    return simulator;
}

void fail_start_on_wall(const Simulator *simulator, Point start) {
    fail("%s: the start %g,%g is on a wall; move it to one side with --from X,Y", simulator->name,
         start.x, start.y);
}
