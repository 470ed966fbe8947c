#include "world/simulator.h"

#include "base/error.h"

static Labels labels_of_list(const char *names) {
    Labels labels = {0};
    for (Text rest = text_of(names); rest.length;)
        labels_add(&labels, text_cut(&rest, ','));
    return labels;
}

Space space_of_labels(const char *names) {
    return (Space){.kind = SPACE_LABELS, .width = 1, .names = labels_of_list(names)};
}

Space space_of_box(const char *names, const double *low, const double *high) {
    Space space = {.kind = SPACE_BOX, .names = labels_of_list(names)};
    space.width = space.names.count;
    space.low = COPY(low, space.width);
    space.high = COPY(high, space.width);
    return space;
}

static void space_free(Space *space) {
    labels_free(&space->names);
    free(space->low);
    free(space->high);
}

void simulator_free(Simulator *simulator) {
    if (!simulator)
        return;
    if (simulator->release)
        simulator->release(simulator->world);
    if (simulator->shape)
        model_free(simulator->shape);
    space_free(&simulator->states);
    space_free(&simulator->actions);
    labels_free(&simulator->regions);
    free(simulator->name);
    free(simulator);
}

// The vectors have room for every lane, so that vector code need not stop short of a register.
Lanes *lanes_open(const Simulator *simulator, size_t count) {
    Lanes *lanes = NEW(Lanes, 1);
    lanes->simulator = simulator;
    lanes->count = count;
    lanes->action = NEW(double, MOST_LANES * simulator->actions.width);
    lanes->state = NEW(double, MOST_LANES * simulator->states.width);
    lanes->previous = NEW(double, MOST_LANES * simulator->states.width);
    for (size_t lane = 0; lane < MOST_LANES; lane++)
        lanes->region[lane] = simulator->regions.count ? 0 : NONE;
    if (simulator->open)
        simulator->open(lanes);
    return lanes;
}

void lanes_close(Lanes *lanes) {
    if (!lanes)
        return;
    if (lanes->simulator->close)
        lanes->simulator->close(lanes);
    free(lanes->action);
    free(lanes->state);
    free(lanes->previous);
    free(lanes);
}

static void check_start(const Simulator *simulator, const double *start) {
    const Space *space = &simulator->states;
    if (!simulator->takes_start)
        fail_usage("%s: this world cannot be started from a given state", simulator->name);
    for (uint32_t i = 0; space->kind != SPACE_LABELS && i < space->width; i++) {
        Text name = labels_text(&space->names, i);
        if (!(start[i] >= space->low[i] && start[i] <= space->high[i]))
            fail("%s: the start has state.%.*s = %g, expected %g to %g", simulator->name,
                 SHOWN(name), start[i], space->low[i], space->high[i]);
        if (space->kind == SPACE_BITS && start[i] != 0 && start[i] != 1)
            fail("%s: the start has state.%.*s = %g, expected 0 or 1", simulator->name, SHOWN(name),
                 start[i]);
    }
}

void lanes_restart(Lanes *lanes, size_t lane, const double *start) {
    if (start)
        check_start(lanes->simulator, start);
    lanes->simulator->reset(lanes, lane, start);
}

void lanes_reset(Lanes *lanes, size_t lane, uint64_t seed, const double *start) {
    lanes->noise[lane] = random_stream(seed, 0);
    lanes->seeded = 1U << lane;
    lanes_restart(lanes, lane, start);
    lanes->seeded = 0;
}
