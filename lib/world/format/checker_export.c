// A model written for PRISM or Storm.
#include "base/error.h"
#include "world/format/export.h"
#include "world/format/formats.h"
#include "world/format/nodes.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct {
    Nodes nodes;
    const Model *model;
    Checker checker;
    const bool *target;
    const char *comment; // what begins one
    bool plain_actions;  // every action's label is an identifier
} Layout;

enum { SET_INIT, SET_DEADLOCK, SET_DONE, SET_UNKNOWN, SET_TARGET, SETS };
static const char *const SET_NAMES[SETS] = {"init", "deadlock", "done", "unknown", "target"};

// A bit for each set that holds the node.
static unsigned sets_of(const Layout *layout, uint32_t node) {
    uint32_t state = layout->nodes.state[node];
    bool itself = !node_is_copy(&layout->nodes, node);
    bool unknown = itself && layout->model->unknown[state];
    return (itself && layout->model->start[state] > 0) << SET_INIT |
           (node_rests(&layout->nodes, node) && !unknown) << SET_DONE | unknown << SET_UNKNOWN |
           (layout->target && layout->target[state]) << SET_TARGET;
}

static bool is_identifier(Text text) {
    for (size_t i = 0; i < text.length; i++)
        if (!isalnum((unsigned char)text.bytes[i]) && text.bytes[i] != '_')
            return false;
    return text.length && isalpha((unsigned char)text.bytes[0]);
}

// For headings, which are short and hold none of the user's text.
static void PRINTF_LIKE(2) print(Buffer *out, const char *format, ...) {
    enum { ROOM = 256 };
    va_list arguments;
    va_start(arguments, format);
    out->length += (size_t)vsnprintf(buffer_room(out, ROOM), ROOM, format, arguments);
    va_end(arguments);
}

static inline void print_string(Buffer *out, const char *string) {
    buffer_append(out, text_of(string));
}

static inline void print_index(Buffer *out, const char *before, uint32_t index) {
    print_string(out, before);
    out->length += format_integer(index, buffer_room(out, NUMBER_ROOM));
}

static inline void print_number(Buffer *out, const char *before, double value) {
    print_string(out, before);
    out->length += format_number(value, buffer_room(out, NUMBER_ROOM));
}

static void print_name(Buffer *out, Text name) {
    print_string(out, " is \"");
    for (size_t i = 0; i < name.length; i++) {
        unsigned char byte = name.bytes[i];
        if (byte <= ' ' || byte == '%' || byte == '"' || byte >= 0x7F)
            print(out, "%%%02X", byte);
        else
            buffer_append(out, (Text){name.bytes + i, 1});
    }
    print_string(out, "\"");
}

static void print_action(Buffer *out, const Layout *layout, uint32_t action) {
    print_string(out, " ");
    if (layout->plain_actions)
        buffer_append(out, labels_text(&layout->model->actions, action));
    else
        print_index(out, "a", action);
}

static void print_node_name(void *context, size_t node, Buffer *out) {
    const Layout *layout = context;
    uint32_t state = layout->nodes.state[node];
    print_string(out, layout->comment);
    print_index(out, " state ", node);
    print_name(out, labels_text(&layout->model->states, state));
    if (sets_of(layout, node) >> SET_INIT & 1 && layout->model->start[state] != 1)
        print_number(out, " starting ", layout->model->start[state]);
    print_string(out, "\n");
}

static void write_names(Writer *writer, Layout *layout) {
    writer_each(writer, layout->nodes.count, print_node_name, layout);
    for (uint32_t action = 0; !layout->plain_actions && action < layout->model->actions.count;
         action++) {
        Buffer *out = writer_row(writer);
        print(out, "%s action a%u", layout->comment, action);
        print_name(out, labels_text(&layout->model->actions, action));
        print(out, "\n");
    }
}

static inline void print_ends(Buffer *out, const Layout *layout, const Move *move) {
    print_index(out, "", move->node);
    if (layout->model->actions.count)
        print_index(out, " ", move->choice);
    print_index(out, " ", move->next);
}

static void print_transitions(void *context, size_t node, Buffer *out) {
    const Layout *layout = context;
    for (Move move = moves_from(&layout->nodes, node); next_move(&layout->nodes, &move);) {
        print_ends(out, layout, &move);
        print_number(out, " ", move.probability);
        if (move.action != NONE)
            print_action(out, layout, move.action);
        print_string(out, "\n");
    }
}

static void print_rewards(void *context, size_t node, Buffer *out) {
    const Layout *layout = context;
    for (Move move = moves_from(&layout->nodes, node); next_move(&layout->nodes, &move);) {
        // Storm cannot read an empty file.
        if (move.reward != 0 || (layout->checker == CHECKER_STORM && node == 0)) {
            print_ends(out, layout, &move);
            print_number(out, " ", move.reward);
            print_string(out, "\n");
        }
    }
}

static void write_sizes(Writer *writer, const Layout *layout, size_t lines) {
    Buffer *out = writer_row(writer);
    print(out, "%u ", layout->nodes.count);
    if (layout->model->actions.count)
        print(out, "%zu ", layout->nodes.choice_count);
    print(out, "%zu\n", lines);
}

static void write_transitions(Writer *writer, Layout *layout) {
    if (layout->checker == CHECKER_PRISM)
        write_sizes(writer, layout, layout->nodes.move_count);
    else
        print(writer_row(writer), layout->model->actions.count ? "mdp\n" : "dtmc\n");
    writer_each(writer, layout->nodes.count, print_transitions, layout);
}

static void write_rewards(Writer *writer, Layout *layout) {
    if (layout->checker == CHECKER_PRISM)
        write_sizes(writer, layout, layout->nodes.reward_count);
    writer_each(writer, layout->nodes.count, print_rewards, layout);
}

// There are none, but an older file of that name would be taken for this model's.
static void write_state_rewards(Writer *writer, Layout *layout) {
    print(writer_row(writer), "%u 0\n", layout->checker == CHECKER_PRISM ? layout->nodes.count : 0);
}

static void print_sets(Buffer *out, const Layout *layout, unsigned sets) {
    for (; sets; sets &= sets - 1) {
        print_string(out, " ");
        if (layout->checker == CHECKER_PRISM)
            print_index(out, "", __builtin_ctz(sets));
        else
            print_string(out, SET_NAMES[__builtin_ctz(sets)]);
    }
}

static void print_labels(void *context, size_t node, Buffer *out) {
    const Layout *layout = context;
    unsigned sets = sets_of(layout, node);
    if (!sets)
        return;
    print_index(out, "", node);
    print_string(out, layout->checker == CHECKER_PRISM ? ":" : "");
    print_sets(out, layout, sets);
    print_string(out, "\n");
}

static void write_labels(Writer *writer, Layout *layout) {
    Buffer *out = writer_row(writer);
    bool prism = layout->checker == CHECKER_PRISM;
    print(out, "%s", prism ? "" : "#DECLARATION\n");
    for (size_t set = 0; set < (layout->target ? SETS : SET_TARGET); set++) {
        if (prism)
            print(out, "%s%zu=\"%s\"", set ? " " : "", set, SET_NAMES[set]);
        else
            print(out, "%s%s", set ? " " : "", SET_NAMES[set]);
    }
    print(out, prism ? "\n" : "\n#END\n");
    writer_each(writer, layout->nodes.count, print_labels, layout);
}

// Of the choice that `first` begins. Equal rewards give exactly that reward.
static double expected_reward(const Nodes *nodes, Move first) {
    double reward = first.reward;
    for (Move move = first; next_move(nodes, &move) && move.choice == first.choice;)
        reward += move.probability * (move.reward - first.reward);
    return reward;
}

// This format has rewards for actions alone.
static void print_drn_state(void *context, size_t node, Buffer *out) {
    const Layout *layout = context;
    print_index(out, "state ", node);
    print_string(out, " [0]");
    print_sets(out, layout, sets_of(layout, node));
    uint32_t choice = NONE;
    for (Move move = moves_from(&layout->nodes, node); next_move(&layout->nodes, &move);) {
        if (move.choice != choice) {
            choice = move.choice;
            print_string(out, "\n\taction");
            if (move.action != NONE)
                print_action(out, layout, move.action);
            else
                print_string(out, " __NOLABEL__");
            print_number(out, " [", expected_reward(&layout->nodes, move));
            print_string(out, "]");
        }
        print_index(out, "\n\t\t", move.next);
        print_number(out, " : ", move.probability);
    }
    print_string(out, "\n");
}

static void write_drn(Writer *writer, Layout *layout) {
    print(writer_row(writer),
          "@type: %s\n@parameters\n\n@reward_models\nreward\n@nr_states\n%u\n@nr_choices\n%zu\n"
          "@model\n",
          layout->model->actions.count ? "MDP" : "DTMC", layout->nodes.count,
          layout->nodes.choice_count);
    layout->comment = "//";
    write_names(writer, layout);
    writer_each(writer, layout->nodes.count, print_drn_state, layout);
}

static void write_pexp(Writer *writer, Layout *layout) {
    print(writer_row(writer), "# Transitions (%s)\n",
          layout->model->actions.count ? "MDP" : "DTMC");
    write_transitions(writer, layout);
    print(writer_row(writer), "\n# Labels\n");
    write_labels(writer, layout);
    print(writer_row(writer), "\n# Reward structure \"reward\"\n# Transition rewards\n");
    write_rewards(writer, layout);
    print(writer_row(writer), "\n");
    write_names(writer, layout);
}

static void write_files(Writer *writer, const char *stem, Layout *layout) {
    static const struct {
        const char *ending;
        void (*write)(Writer *, Layout *);
    } files[] = {{"lab", write_labels},
                 {"trew", write_rewards},
                 {"srew", write_state_rewards},
                 {"names", write_names}};
    char *paths[COUNT_OF(files)];
    Writer *writers[COUNT_OF(files)];
    write_transitions(writer, layout);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        paths[i] = string_format("%s.%s", stem, files[i].ending);
        writers[i] = writer_open(paths[i], false);
        files[i].write(writers[i], layout);
    }
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        writer_close(writers[i]);
        free(paths[i]);
    }
}

void export_for_checker(Writer *writer, const char *path, const Model *model, Checker checker,
                        const bool *target) {
    model_start(model);
    Layout layout = {nodes_of(model), model, checker, target, "#", .plain_actions = true};
    for (uint32_t action = 0; action < model->actions.count; action++)
        layout.plain_actions &= is_identifier(labels_text(&model->actions, action));
    writer_keep_layout(writer);
    char *stem = path ? path_stem(path, text_of(".tra")) : NULL;
    if (stem)
        write_files(writer, stem, &layout);
    else
        (checker == CHECKER_PRISM ? write_pexp : write_drn)(writer, &layout);
    free(stem);
    nodes_free(&layout.nodes);
}
