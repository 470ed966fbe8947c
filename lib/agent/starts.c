#include "agent/starts.h"

#include "stream/columns.h"
#include "stream/field.h"
#include "world/vector_states.h"

typedef struct {
    Starts starts;
    double *weight;
    size_t weight_capacity, vector_capacity;
    const Simulator *simulator;
    size_t column, weight_column;
} Gathering;

static void gather_states(Gathering *gathering, const Model *model, bool all) {
    const double *weight = all ? NULL : model_start(model);
    Starts *starts = &gathering->starts;
    size_t capacity = 0;
    for (uint32_t state = 0; state < model->state_count; state++) {
        if (all ? labels_text(&model->states, state).length == 0 : weight[state] == 0)
            continue;
        RESERVE(starts->states, capacity, starts->count + 1);
        RESERVE(gathering->weight, gathering->weight_capacity, starts->count + 1);
        gathering->weight[starts->count] = all ? 1 : weight[state];
        starts->states[starts->count++] = state;
    }
}

static void add_label(Gathering *gathering, uint32_t state, double weight) {
    Starts *starts = &gathering->starts;
    RESERVE(starts->vectors, gathering->vector_capacity, starts->count + 1);
    RESERVE(gathering->weight, gathering->weight_capacity, starts->count + 1);
    gathering->weight[starts->count] = weight;
    starts->vectors[starts->count++] = state;
}

static void gather_from(Gathering *gathering, const char *from) {
    const Simulator *simulator = gathering->simulator;
    Model states = {.name = simulator->name, .states = simulator->states.names};
    add_label(gathering, model_state(&states, text_of(from), "--from"), 1);
}

static void gather_row(void *context, const Row *row) {
    Gathering *gathering = context;
    size_t weight_column = gathering->weight_column;
    double weight = weight_column == NO_COLUMN ? 1 : field_weight(row, weight_column);
    uint32_t state =
        labels_find(&gathering->simulator->states.names, row->fields[gathering->column]);
    if (state == NONE)
        fail_field(row, gathering->column, "one of the simulator's states");
    if (weight > 0)
        add_label(gathering, state, weight);
}

static void gather_file(Gathering *gathering, const char *path) {
    Reader *reader = reader_open(source_open(path), NULL, 0, "state");
    gathering->column = column_require(reader, text_of("state"));
    gathering->weight_column = column_find(reader, text_of("probability"));
    reader_each(reader, gather_row, gathering);
    if (gathering->starts.count == 0)
        fail("%s: found no start with a probability above 0", reader_file(reader));
    reader_close(reader);
}

static void gather_simulated(Gathering *gathering, const WorldOptions *options) {
    const Simulator *simulator = gathering->simulator;
    Starts *starts = &gathering->starts;
    starts->width = simulator->states.width;
    if ((options->from || options->start || starts->each) && !simulator->takes_start)
        fail_usage("%s chooses its own starts, so it takes no --from, --start or --each-start",
                   simulator->name);
    if (simulator->states.kind != SPACE_LABELS) {
        VectorStarts given = vector_starts(&simulator->states.names, options->from, options->start);
        if (starts->each && given.count == 0)
            fail_usage("--each-start: the states of %s are vectors, so list them with --start FILE",
                       simulator->name);
        starts->count = given.count;
        starts->vectors = given.states;
        gathering->weight = given.weights;
    } else if (options->from) {
        gather_from(gathering, options->from);
    } else if (options->start) {
        gather_file(gathering, options->start);
    } else if (starts->each) {
        for (uint32_t state = 0; state < simulator->states.names.count; state++)
            add_label(gathering, state, 1);
    }
}

Starts starts_of(World world, const WorldOptions *options, bool each) {
    Gathering gathering = {.starts.each = each, .simulator = world.simulator};
    if (world.model)
        gather_states(&gathering, world.model, each && !options->from && !options->start);
    else
        gather_simulated(&gathering, options);
    Starts starts = gathering.starts;
    starts.slots = NEW(AliasSlot, starts.count);
    if (starts.count > 0)
        alias_build(starts.slots, gathering.weight, starts.count);
    free(gathering.weight);
    return starts;
}

void starts_free(Starts *starts) {
    free(starts->states);
    free(starts->vectors);
    free(starts->slots);
}
