#include "agent/printer.h"

// Fields are copied in blocks of this size, so their source and destination have it to spare.
enum { BLOCK = 16, HEADING_ROOM = 2 * NUMBER_ROOM, PHASE_ROOM = 32 };

// Rows made in advance pay while they stay in the cache.
enum { READY_BYTES = 2 << 20 };

// In a larger world, labels are asked for this many rows before they are needed.
enum { AHEAD = 8 };

static Fields fields_new(size_t count) {
    return (Fields){.text = {NEW(char, BLOCK), 0, BLOCK}, .first = NEW(size_t, count + 1)};
}

static void end_field(Fields *fields, uint32_t id) {
    fields->first[id + 1] = fields->text.length;
    fields->longest = MAX(fields->longest, fields->first[id + 1] - fields->first[id]);
    memset(buffer_room(&fields->text, BLOCK), 0, BLOCK);
}

static void fields_free(Fields *fields) {
    free(fields->text.bytes);
    free(fields->first);
}

static Fields fields_of(const Labels *labels) {
    size_t count = MAX(labels->count, 1); // a Markov chain's one action has no field
    Fields fields = fields_new(count);
    for (uint32_t id = 0; id < count; id++) {
        if (labels->count && labels_text(labels, id).length)
            put_text(&fields.text, labels_text(labels, id));
        else if (labels->count)
            put_fields(&fields.text, "");
        end_field(&fields, id);
    }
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

static Fields fields_of_outcomes(const Printer *printer, const Model *model) {
    Fields fields = fields_new(model->outcome_count);
    for (uint32_t state = 0; state < model->state_count; state++) {
        for (uint32_t pair = model->first_pair[state]; pair < model->first_pair[state + 1];
             pair++) {
            for (uint32_t i = model->first_outcome[pair]; i < model->first_outcome[pair + 1]; i++) {
                put_field(&fields.text, &printer->states, state);
                put_field(&fields.text, &printer->actions, model->pair_action[pair]);
                put_field(&fields.text, &printer->states, model->next[i]);
                put_number(&fields.text, model->reward[i]);
                end_field(&fields, i);
            }
        }
    }
    return fields;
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
        if (!experiment->world.model || experiment->world.model->actions.count)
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
    if (!world.model && world.simulator->states.kind != SPACE_LABELS)
        printer.state_width = world.simulator->states.width;
    if (!world.model && world.simulator->actions.kind != SPACE_LABELS)
        printer.action_width = world.simulator->actions.width;
    if (experiment->kind != EMIT_TRIALS || experiment->starts->each)
        printer.states = fields_of(world_places(world));
    printer.actions =
        fields_of(world.model ? &world.model->actions : &world.simulator->actions.names);
    size_t row_bytes = 2 * printer.states.longest + printer.actions.longest + NUMBER_ROOM;
    if (experiment->kind == EMIT_TRANSITIONS && world.model &&
        world.model->outcome_count * row_bytes <= READY_BYTES)
        printer.outcomes = fields_of_outcomes(&printer, world.model);
    put_header(writer_row(writer), experiment);
    return printer;
}

void printer_close(Printer *printer) {
    fields_free(&printer->states);
    fields_free(&printer->actions);
    fields_free(&printer->outcomes);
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

static size_t format_heading(const Step *step, char *out) {
    size_t length = format_integer((int64_t)step->trial, out);
    out[length++] = ',';
    length += format_integer((int64_t)step->episode, out + length);
    out[length++] = ',';
    return length;
}

// Where the last row's next state stands among the rows, so that its text can be used again.
typedef struct {
    size_t at, length;
} Echo;

// From state to reward.
static char *copy_move(char *out, const Printer *printer, const Harvest *harvest, size_t index,
                       const Buffer *rows, Echo *echo) {
    const Step *step = &harvest->steps[index];
    size_t state_width = printer->state_width, action_width = printer->action_width;
    const double *state = harvest->vectors + index * (2 * state_width + action_width);
    const double *action = state + state_width, *next = action + action_width;
    if (!state_width && index + 2 * AHEAD < harvest->step_count) {
        __builtin_prefetch(&printer->states.first[step[2 * AHEAD].next]);
        __builtin_prefetch(printer->states.text.bytes + printer->states.first[step[AHEAD].next]);
    }
    if (!state_width)
        out = copy_field(out, &printer->states, step->state);
    else if (echo->length)
        out = mempcpy(out, rows->bytes + echo->at, echo->length);
    else
        out = copy_vector(out, state, state_width);
    out = action_width ? copy_vector(out, action, action_width)
                       : copy_field(out, &printer->actions, step->action);
    echo->at = out - rows->bytes;
    out = state_width ? copy_vector(out, next, state_width)
                      : copy_field(out, &printer->states, step->next);
    echo->length = out - rows->bytes - echo->at;
    return copy_number(out, step->reward);
}

static void put_transitions(const Printer *printer, const char *const *phases,
                            const Harvest *harvest, Buffer *rows) {
    const Fields outcomes = printer->outcomes;
    size_t numbers = 2 * printer->state_width + printer->action_width + 2;
    size_t room = HEADING_ROOM + 2 * printer->states.longest + printer->actions.longest +
                  numbers * NUMBER_ROOM + PHASE_ROOM;
    const Step *steps = harvest->steps;
    for (size_t i = 0, count = harvest->step_count; i < count;) {
        char heading[HEADING_ROOM] = {0};
        size_t heading_length = format_heading(&steps[i], heading);
        Echo echo = {0};
        for (bool over = false; !over && i < count; i++) {
            char *out = copy_blocks(buffer_room(rows, room), heading, heading_length);
            out = outcomes.first ? copy_field(out, &outcomes, steps[i].outcome)
                                 : copy_move(out, printer, harvest, i, rows, &echo);
            over = steps[i].done || steps[i].truncated;
            memcpy(out, !over ? "0,0\n" : steps[i].done ? "1,0\n" : "0,1\n", 4);
            out += 4;
            if (phases) {
                out[-1] = ',';
                out = stpcpy(out, phases[steps[i].phase]);
                *out++ = '\n';
            }
            rows->length = out - rows->bytes;
        }
    }
}

static void end_trial_row(const Printer *printer, uint64_t trial, Buffer *row) {
    const Starts *starts = printer->experiment->starts;
    size_t start = starts->each ? (trial - 1) % starts->count : 0;
    if (starts->each && !printer->state_width)
        put_field(row, &printer->states, starts->states[start]);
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
