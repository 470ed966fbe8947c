#include "agent/starts.h"

#include "world/start.h"

// The states that have weight, or with `all` every one that has a name. Returns their weights.
static double *list_states(Starts *starts, const Model *model, bool all) {
    const double *weight = all ? NULL : model_start(model);
    double *listed = NULL;
    size_t capacity = 0, listed_capacity = 0;
    for (uint32_t state = 0; state < model->state_count; state++) {
        if (all ? labels_text(&model->states, state).length == 0 : weight[state] == 0)
            continue;
        RESERVE(starts->states, capacity, starts->count + 1);
        RESERVE(listed, listed_capacity, starts->count + 1);
        listed[starts->count] = all ? 1 : weight[state];
        starts->states[starts->count++] = state;
    }
    return listed;
}

// A simulator's labels are read as a model's are, and handed to it as vectors of one number.
static double *list_labels(Starts *starts, const Simulator *simulator, const WorldOptions *options,
                           bool all) {
    const Labels *names = &simulator->states.names;
    Model model = {.name = simulator->name, .states = *names, .state_count = names->count};
    model_override_start(&model, options->from, options->start);
    double *weight = list_states(starts, &model, all);
    free(model.start);
    starts->vectors = NEW(double, starts->count);
    for (size_t i = 0; i < starts->count; i++)
        starts->vectors[i] = starts->states[i];
    return weight;
}

static double *list_simulated(Starts *starts, const Simulator *simulator,
                              const WorldOptions *options, bool all) {
    if (!simulator->takes_start)
        fail_usage("%s chooses its own starts, so it takes no --from, --start or --each-start",
                   simulator->name);
    starts->width = simulator->states.width;
    if (simulator->states.kind == SPACE_LABELS)
        return list_labels(starts, simulator, options, all);
    if (all)
        fail_usage("--each-start: the states of %s are vectors, so list them with --start FILE",
                   simulator->name);
    VectorStarts given = vector_starts(&simulator->states.names, options->from, options->start);
    starts->count = given.count;
    starts->vectors = given.states;
    return given.weights;
}

Starts starts_of(World world, const WorldOptions *options, bool each) {
    Starts starts = {.each = each};
    bool given = options->from || options->start;
    if (!world.model && !given && !each)
        return starts;
    double *weight = world.model ? list_states(&starts, world.model, each && !given)
                                 : list_simulated(&starts, world.simulator, options, !given);
    starts.slots = NEW(AliasSlot, starts.count);
    if (starts.count > 0)
        alias_build(starts.slots, weight, starts.count);
    free(weight);
    return starts;
}

void starts_free(Starts *starts) {
    free(starts->states);
    free(starts->vectors);
    free(starts->slots);
}
