#include "agent/printer.h"

// Fields are copied in blocks of this size, so their source and destination have it to spare.
enum { BLOCK = 16, HEADING_ROOM = 2 * NUMBER_ROOM, PHASE_ROOM = 32 };

static Fields fields_of(const Labels *labels) {
    size_t count = MAX(labels->count, 1); // a Markov chain's one action has no field
    Fields fields = {.first = NEW(size_t, count + 1)};
    for (uint32_t id = 0; id < count; id++) {
        if (labels->count && labels_text(labels, id).length)
            put_text(&fields.text, labels_text(labels, id));
        else if (labels->count)
            put_fields(&fields.text, "");
        fields.first[id + 1] = fields.text.length;
        fields.longest = MAX(fields.longest, fields.first[id + 1] - fields.first[id]);
    }
    memset(buffer_room(&fields.text, BLOCK), 0, BLOCK);
    return fields;
}

static inline char *copy_blocks(char *out, const char *text, size_t length) {
    memcpy(out, text, BLOCK);
    for (size_t at = BLOCK; at < length; at += BLOCK)
        memcpy(out + at, text + at, BLOCK);
    return out + length;
}

static inline char *copy_field(char *out, const Fields *fields, uint32_t id) {
    return copy_blocks(out, fields->text.bytes + fields->first[id],
                       fields->first[id + 1] - fields->first[id]);
}

static void put_field(Buffer *row, const Fields *fields, uint32_t id) {
    row->length = copy_field(buffer_room(row, fields->longest + BLOCK), fields, id) - row->bytes;
}

// The column `stem`, or one for each coordinate if the space is not null and has vectors.
static void put_columns(Buffer *row, const char *stem, const Space *space) {
    if (!space || space->kind == SPACE_LABELS) {
        put_fields(row, stem);
        return;
    }
    for (uint32_t i = 0; i < space->width; i++) {
        Text coordinate = labels_text(&space->names, i);
        char *name = string_format("%s.%.*s", stem, (int)coordinate.length, coordinate.bytes);
        put_string(row, name);
        free(name);
    }
}

static void put_header(Buffer *row, const Experiment *experiment) {
    static const char *const fixed[TRIAL_KIND_COUNT] = {
        [EMIT_TRANSITIONS] = "trial,episode",
        [EMIT_TRIALS] = "strategy,trial,steps,episodes,return,states,pairs,reached",
        [EMIT_VISITS] = "strategy,trial,state,first,visits",
        [EMIT_COUNTS] = "state",
        [EMIT_POLICY] = "state,action,value,seen",
    };
    const Simulator *simulator = experiment->world.simulator;
    const Space *states = simulator ? &simulator->states : NULL;
    TrialKind kind = experiment->kind;
    put_fields(row, fixed[kind]);
    if (kind == EMIT_TRANSITIONS)
        put_columns(row, "state", states);
    if (kind == EMIT_TRANSITIONS || kind == EMIT_COUNTS) {
        if (simulator || experiment->world.model->actions.count)
            put_columns(row, "action", simulator ? &simulator->actions : NULL);
        put_columns(row, "next_state", states);
        put_fields(row, kind == EMIT_COUNTS ? "reward,done,count,start" : "reward,done,truncated");
    }
    if (experiment->learner_columns && (kind == EMIT_TRANSITIONS || kind == EMIT_TRIALS))
        put_fields(row, kind == EMIT_TRIALS ? "known" : "phase");
    if (experiment->starts->each && (kind == EMIT_TRIALS || kind == EMIT_VISITS))
        put_columns(row, "from", states);
    end_row(row);
}

Printer printer_open(const Experiment *experiment, Writer *writer) {
    World world = experiment->world;
    Printer printer = {.experiment = experiment};
    if (world.simulator && world.simulator->states.kind != SPACE_LABELS)
        printer.state_width = world.simulator->states.width;
    if (world.simulator && world.simulator->actions.kind != SPACE_LABELS)
        printer.action_width = world.simulator->actions.width;
    if (experiment->kind != EMIT_TRIALS || experiment->starts->each)
        printer.states = fields_of(world_places(world));
    printer.actions =
        fields_of(world.model ? &world.model->actions : &world.simulator->actions.names);
    put_header(writer_row(writer), experiment);
    return printer;
}

void printer_close(Printer *printer) {
    free(printer->states.text.bytes);
    free(printer->states.first);
    free(printer->actions.text.bytes);
    free(printer->actions.first);
}

static inline char *copy_number(char *out, double value) {
    if (value >= 0 && value <= 9 && value == (int)value && !signbit(value))
        *out++ = (char)('0' + (int)value);
    else
        out += format_number(value, out);
    *out = ',';
    return out + 1;
}

static char *copy_vector(char *out, const double *vector, size_t width) {
    for (size_t i = 0; i < width; i++)
        out = copy_number(out, vector[i]);
    return out;
}

static size_t format_heading(Heading heading, char *out) {
    size_t length = format_integer((int64_t)heading.trial, out);
    out[length++] = ',';
    length += format_integer((int64_t)heading.episode, out + length);
    out[length++] = ',';
    return length;
}

static void put_transitions(const Printer *printer, const char *const *phases,
                            const Harvest *harvest, Buffer *rows) {
    const Fields states = printer->states, actions = printer->actions;
    size_t state_width = printer->state_width, action_width = printer->action_width;
    size_t width = 2 * state_width + action_width;
    size_t room = HEADING_ROOM + 2 * states.longest + actions.longest + (width + 2) * NUMBER_ROOM +
                  PHASE_ROOM;
    const Heading *headings = harvest->headings;
    char heading[HEADING_ROOM] = {0};
    size_t heading_length = 0;           // 0 at the start of an episode
    size_t next_at = 0, next_length = 0; // a vector's text serves again as the next row's state
    for (size_t i = 0; i < harvest->step_count; i++) {
        const Step step = harvest->steps[i];
        const double *vector = harvest->vectors + i * width;
        bool follows = heading_length > 0;
        if (!follows)
            heading_length = format_heading(*headings++, heading);
        char *out = copy_blocks(buffer_room(rows, room), heading, heading_length);
        if (!state_width)
            out = copy_field(out, &states, step.state);
        else if (follows)
            out = mempcpy(out, rows->bytes + next_at, next_length);
        else
            out = copy_vector(out, vector, state_width);
        out = action_width ? copy_vector(out, vector + state_width, action_width)
                           : copy_field(out, &actions, step.action);
        next_at = out - rows->bytes;
        out = state_width ? copy_vector(out, vector + state_width + action_width, state_width)
                          : copy_field(out, &states, step.next);
        next_length = out - rows->bytes - next_at;
        out = copy_number(out, step.reward);
        out = mempcpy(out, step.done ? "1,0\n" : step.truncated ? "0,1\n" : "0,0\n", 4);
        if (phases) {
            out[-1] = ',';
            out = stpcpy(out, phases[step.phase]);
            *out++ = '\n';
        }
        rows->length = out - rows->bytes;
        if (step.done || step.truncated)
            heading_length = 0;
    }
}

static void end_trial_row(const Printer *printer, uint64_t trial, Buffer *row) {
    const Starts *starts = printer->experiment->starts;
    size_t start = starts->each ? (trial - 1) % starts->count : 0;
    if (starts->each && !printer->state_width)
        put_field(row, &printer->states,
                  starts->states ? starts->states[start] : (uint32_t)starts->vectors[start]);
    for (size_t i = 0; starts->each && i < printer->state_width; i++)
        put_number(row, starts_vector(starts, start)[i]);
    end_row(row);
}

static void put_count_if(Buffer *row, bool defined, uint64_t count) {
    if (defined)
        put_integer(row, (int64_t)count);
    else
        put_fields(row, "");
}

static void put_trial(const Printer *printer, const Course *course, const Result *result,
                      Buffer *row) {
    put_integer(row, (int64_t)result->steps);
    put_integer(row, (int64_t)result->episodes);
    put_number(row, result->total);
    put_count_if(row, world_places(printer->experiment->world)->count > 0, result->states);
    put_count_if(row, course->setting.shape != NULL, result->pairs);
    put_count_if(row, result->verdict != NO_GOAL, result->verdict == REACHED);
    if (printer->experiment->learner_columns)
        put_count_if(row, course->strategy->known != NULL, result->known);
}

static void put_results(const Printer *printer, const Course *course, const Harvest *harvest,
                        Buffer *rows) {
    bool by_state = printer->experiment->kind == EMIT_VISITS;
    Buffer opening = {0};
    put_string(&opening, course->name);
    size_t name_length = opening.length;
    for (size_t i = 0; i < harvest->result_count; i++) {
        const Result *result = &harvest->results[i];
        uint64_t trial = harvest->first_trial + i;
        opening.length = name_length;
        put_integer(&opening, (int64_t)trial);
        for (size_t row = 0; row < (by_state ? result->states : 1); row++) {
            buffer_append(rows, buffer_text(&opening));
            if (by_state) {
                const Visit *visit = &harvest->visits[result->first_visit + row];
                put_field(rows, &printer->states, visit->state);
                put_integer(rows, (int64_t)visit->first);
                put_integer(rows, (int64_t)visit->visits);
            } else {
                put_trial(printer, course, result, rows);
            }
            end_trial_row(printer, trial, rows);
        }
    }
    free(opening.bytes);
}

void print_harvest(const Printer *printer, const Course *course, const Harvest *harvest,
                   Buffer *rows) {
    const Experiment *experiment = printer->experiment;
    if (experiment->kind == EMIT_TRANSITIONS)
        put_transitions(printer, experiment->learner_columns ? course->strategy->phases : NULL,
                        harvest, rows);
    else
        put_results(printer, course, harvest, rows);
}

typedef struct {
    const Printer *printer;
    const Counted *list;
} CountRows;

static void put_counted(void *context, size_t index, Buffer *row) {
    const CountRows *counts = context;
    const Counted *counted = &counts->list[index];
    put_field(row, &counts->printer->states, counted->step.state);
    put_field(row, &counts->printer->actions, counted->step.action);
    put_field(row, &counts->printer->states, counted->step.next);
    put_number(row, counted->step.reward);
    put_integer(row, counted->step.done);
    put_integer(row, (int64_t)counted->times.count);
    put_integer(row, (int64_t)counted->times.starts);
    end_row(row);
}

void print_counts(const Printer *printer, const Census *census, Writer *writer) {
    size_t count;
    Counted *list = census_list(census, &count);
    writer_each(writer, count, put_counted, &(CountRows){printer, list});
    free(list);
}

void print_policy(const Course *course, void *agent, Writer *writer) {
    const Model *shape = course->setting.shape;
    for (uint32_t state = 0; state < shape->state_count; state++) {
        double value, seen;
        uint32_t pair = course->strategy->best_pair(agent, state, &value, &seen);
        if (pair == NONE)
            continue;
        Buffer *row = writer_row(writer);
        put_text(row, labels_text(&shape->states, state));
        put_text(row, model_action_label(shape, pair));
        put_number(row, value);
        put_number(row, seen);
        end_row(row);
    }
}
