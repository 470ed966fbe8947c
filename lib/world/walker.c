#include "world/walker.h"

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
    };
    simulator.states.reach = reach;
    return simulator;
}

void fail_start_on_wall(const Simulator *simulator, Point start) {
    fail("%s: the start %g,%g is on a wall; move it to one side with --from X,Y", simulator->name,
         start.x, start.y);
}
