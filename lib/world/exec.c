// The user's own simulator, over the line protocol of wander-exec(5).
#include "base/number.h"
#include "world/child.h"
#include "world/simulator.h"

#include <stdatomic.h>

enum { MOST_LABELS = 1 << 22, MOST_PAIRS = 1 << 26, MOST_COORDINATES = 1 << 20 };
enum { SEED_BITS = 31 }; // fits every language's integers

typedef struct {
    char *command;
    Buffer declarations;  // as the first process made them
    Child *_Atomic first; // until some lane takes it
} Program;

// A line being read word by word.
typedef struct {
    Child *child;
    Text line, rest;
} Words;

static Words next_line(Child *child) {
    Text line = child_line(child);
    return (Words){child, line, text_trim(line)};
}

// Empty at the end of the line.
static Text next_word(Words *words) {
    Text word = text_word(&words->rest);
    words->rest = text_trim(words->rest);
    return word;
}

static bool is(Text word, const char *string) {
    return text_equal(word, text_of(string));
}

static _Noreturn void fail_word(const Words *words, Text word, const char *expected) {
    int shown = (int)MIN(words->line.length, 400);
    if (!word.length)
        child_fail(words->child, "the line '%.*s' ends early: expected %s", shown,
                   words->line.bytes, expected);
    child_fail(words->child, "found '%.*s', expected %s, in the line '%.*s'", SHOWN(word), expected,
               shown, words->line.bytes);
}

static void expect_end(Words *words) {
    if (words->rest.length)
        fail_word(words, next_word(words), "the end of the line");
}

static double next_number(Words *words, bool finite, const char *expected) {
    Text word = next_word(words);
    double value;
    if (!parse_number(word, &value) || (finite && !isfinite(value)))
        fail_word(words, word, expected);
    return value;
}

static bool next_flag(Words *words, const char *expected) {
    Text word = next_word(words);
    if (is(word, "0") || names_match(word, text_of("false")))
        return false;
    if (!is(word, "1") && !names_match(word, text_of("true")))
        fail_word(words, word, expected);
    return true;
}

static void declare_name(Words *words, Space *space) {
    Text name = next_word(words);
    uint32_t fresh = space->names.count;
    if (!name.length || labels_add(&space->names, name) != fresh)
        fail_word(words, name, "a name not yet used");
}

static void declare_numbered(Words *words, Space *space, uint64_t most) {
    Text word = next_word(words);
    uint64_t count;
    if (!parse_count(word, &count) || count < 1 || count > most)
        fail_word(words, word,
                  most == MOST_LABELS ? "a count from 1 to 2^22" : "a count from 1 to 2^20");
    space->names = labels_numbered(0, count);
    expect_end(words);
}

static void declare_box(Words *words, Space *space, bool finite) {
    size_t most = words->rest.length / (sizeof "x 0 1" - 1) + 1;
    space->low = NEW(double, most);
    space->high = NEW(double, most);
    for (size_t i = 0; i == 0 || words->rest.length; i++) {
        declare_name(words, space);
        space->low[i] = next_number(words, finite, finite ? "a finite bound" : "a lower bound");
        Words bound = *words;
        space->high[i] = next_number(words, finite, finite ? "a finite bound" : "an upper bound");
        if (space->high[i] < space->low[i])
            fail_word(words, next_word(&bound), "an upper bound no less than the lower");
    }
}

static void declare_bits(Words *words, Space *space) {
    declare_numbered(words, space, MOST_COORDINATES);
    space->low = NEW(double, space->names.count);
    space->high = NEW(double, space->names.count);
    for (size_t i = 0; i < space->names.count; i++)
        space->high[i] = 1;
}

static void declare_space(Words *words, Space *space, bool finite) {
    Text kind = next_word(words);
    if (is(kind, "labels")) {
        do
            declare_name(words, space);
        while (words->rest.length);
    } else if (is(kind, "count")) {
        declare_numbered(words, space, MOST_LABELS);
    } else if (is(kind, "box")) {
        space->kind = SPACE_BOX;
        declare_box(words, space, finite);
    } else if (is(kind, "bits")) {
        space->kind = SPACE_BITS;
        declare_bits(words, space);
    } else {
        fail_word(words, kind, "labels, count, box or bits");
    }
    space->width = space->kind == SPACE_LABELS ? 1 : space->names.count;
}

static void read_declarations(Simulator *simulator, Child *child, Buffer *record) {
    for (bool ready = false, greeted = false; !ready; greeted = true) {
        Words words = next_line(child);
        buffer_append(record, words.line);
        buffer_append(record, text_of("\n"));
        Text word = next_word(&words);
        if (!greeted) {
            if (!is(word, "wander") || !is(next_word(&words), "1"))
                child_fail(child, "found '%.*s', expected 'wander 1'; see wander-exec(5)",
                           (int)MIN(words.line.length, 400), words.line.bytes);
        } else if (is(word, "states") && !simulator->states.width) {
            declare_space(&words, &simulator->states, false);
        } else if (is(word, "actions") && !simulator->actions.width) {
            declare_space(&words, &simulator->actions, true);
        } else if (is(word, "starts") && !simulator->takes_start) {
            simulator->takes_start = true;
        } else if (is(word, "ready") && simulator->states.width && simulator->actions.width) {
            ready = true;
        } else {
            fail_word(&words, word, "one line each of states and actions, then ready");
        }
        expect_end(&words);
    }
}

static void put_word(Buffer *request, Text word) {
    buffer_append(request, text_of(" "));
    buffer_append(request, word);
}

static void put_real(Buffer *request, double value) {
    char digits[NUMBER_ROOM];
    put_word(request, (Text){digits, format_number(value, digits)});
}

// The value may be null.
static Words ask(Child *child, const char *verb, const Space *space, const double *value) {
    Buffer *request = child_request(child);
    buffer_append(request, text_of(verb));
    for (size_t i = 0; value && i < space->width; i++) {
        if (space->kind == SPACE_LABELS)
            put_word(request, labels_text(&space->names, (uint32_t)*value));
        else
            put_real(request, value[i]);
    }
    buffer_append(request, text_of("\n"));
    return next_line(child);
}

static void read_state(Words *words, Lanes *lanes, size_t lane) {
    const Space *space = &lanes->simulator->states;
    double *state = lanes->state + lane * space->width;
    if (space->kind == SPACE_LABELS) {
        Text word = next_word(words);
        *state = lanes->region[lane] = labels_find(&space->names, word);
        if (lanes->region[lane] == NONE)
            fail_word(words, word, "a declared state");
        return;
    }
    for (size_t i = 0; i < space->width; i++)
        state[i] = space->kind == SPACE_BITS ? next_flag(words, "0 or 1 for the state")
                                             : next_number(words, true, "a finite coordinate");
}

static void reset(Lanes *lanes, size_t lane, const double *start) {
    Child *child = ((Child **)lanes->private)[lane];
    if (lanes->seeded >> lane & 1) {
        buffer_append(child_request(child), text_of("seed"));
        put_real(child_request(child),
                 (double)(random_bits(&lanes->noise[lane]) >> (64 - SEED_BITS)));
        buffer_append(child_request(child), text_of("\n"));
    }
    Words words = ask(child, "reset", &lanes->simulator->states, start);
    Words answer = words;
    read_state(&words, lanes, lane);
    expect_end(&words);
    if (start && lanes->simulator->states.kind == SPACE_LABELS && lanes->region[lane] != *start)
        fail_word(&words, next_word(&answer), "the start that was asked for");
}

static void step(Lanes *lanes, uint32_t live) {
    const Space *actions = &lanes->simulator->actions;
    while (live) {
        size_t lane = take_lane(&live);
        Child *child = ((Child **)lanes->private)[lane];
        Words words = ask(child, "step", actions, lanes->action + lane * actions->width);
        read_state(&words, lanes, lane);
        lanes->reward[lane] = next_number(&words, true, "a finite reward");
        bool done = next_flag(&words, "0 or 1 for done");
        bool truncated = next_flag(&words, "0 or 1 for truncated");
        expect_end(&words);
        lanes->done |= (uint32_t)done << lane;
        lanes->truncated |= (uint32_t)(truncated && !done) << lane;
    }
}

static Child *start_another(const Program *program, const char *name) {
    Child *child = child_start(program->command, name);
    for (Text rest = buffer_text(&program->declarations); rest.length;) {
        Text expected = text_cut(&rest, '\n'), line = child_line(child);
        if (!text_equal(line, expected))
            child_fail(child, "found '%.*s', but its first process declared '%.*s'", SHOWN(line),
                       SHOWN(expected));
    }
    return child;
}

static void open_children(Lanes *lanes) {
    Program *program = lanes->simulator->world;
    Child **children = lanes->private = NEW(Child *, lanes->count);
    for (size_t lane = 0; lane < lanes->count; lane++) {
        Child *first = atomic_exchange(&program->first, NULL);
        children[lane] = first ? first : start_another(program, lanes->simulator->name);
    }
}

static void close_children(Lanes *lanes) {
    for (size_t lane = 0; lane < lanes->count; lane++)
        child_stop(((Child **)lanes->private)[lane]);
    free(lanes->private);
}

static void release(void *world) {
    Program *program = world;
    if (program->first)
        child_stop(program->first);
    children_end();
    free(program->declarations.bytes);
    free(program->command);
    free(program);
}

static Model *make_shape(const Simulator *simulator) {
    uint32_t states = simulator->states.names.count, actions = simulator->actions.names.count;
    if ((uint64_t)states * actions > MOST_PAIRS)
        fail("%s: %u states with %u actions each make over 2^26 pairs; declare the states as a box",
             simulator->name, states, actions);
    Model shape = {
        .name = text_copy(text_of(simulator->name)),
        .states = labels_copy(&simulator->states.names),
        .actions = labels_copy(&simulator->actions.names),
        .state_count = states,
        .pair_count = states * actions,
        .first_pair = NEW(uint32_t, states + 1),
        .pair_action = NEW(uint32_t, states * actions),
        .first_outcome = NEW(uint32_t, states * actions + 1),
        .unknown = NEW(bool, states),
    };
    for (uint32_t state = 0; state <= states; state++)
        shape.first_pair[state] = state * actions;
    for (uint32_t pair = 0; pair < shape.pair_count; pair++)
        shape.pair_action[pair] = pair % actions;
    return COPY(&shape, 1);
}

Simulator *exec_simulator(const char *command) {
    if (!text_trim(text_of(command)).length)
        fail_usage("'exec:' needs a command after it");
    Program *program = NEW(Program, 1);
    Simulator simulator = {
        .name = string_format("exec:%.200s", command),
        .can_end = true,
        .processes = true,
        .world = program,
        .open = open_children,
        .reset = reset,
        .step = step,
        .close = close_children,
        .release = release,
    };
    children_begin();
    program->command = text_copy(text_of(command));
    program->first = child_start(command, simulator.name);
    read_declarations(&simulator, program->first, &program->declarations);
    if (simulator.states.kind == SPACE_LABELS)
        simulator.regions = labels_copy(&simulator.states.names);
    if (simulator.states.kind == SPACE_LABELS && simulator.actions.kind == SPACE_LABELS)
        simulator.shape = make_shape(&simulator);
    return COPY(&simulator, 1);
}
