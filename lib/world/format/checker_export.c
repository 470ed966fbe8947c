// A model as PRISM and Storm read one. They have no endings, so an ending becomes a node that stays
// where it is, and so does a copy of any other state that a `done` row enters.
#include "world/format/checker.h"
#include "world/format/export.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct {
    const Model *model;
    Checker checker;
    const bool *target;
    const char *comment;  // what begins one
    bool plain_actions;   // every action's label is an identifier
    uint32_t *first_node; // of each state; a second is its copy
    uint32_t *state_of;
    uint32_t node_count;
    size_t choice_count, transition_count, reward_count;
} Layout;

// Walks through the transitions of one node, merging the outcomes that enter the same node.
typedef struct {
    const Layout *layout;
    uint32_t pair, first_pair, end_pair, outcome;
    bool at_copy, rests;
    Transition row;
} Cursor;

static const char *const SET_NAMES[] = {"init", "deadlock", "done", "unknown", "target"};

static bool is_copy(const Layout *layout, uint32_t node) {
    return node != layout->first_node[layout->state_of[node]];
}

static bool rests(const Layout *layout, uint32_t node) {
    return is_copy(layout, node) || !model_action_count(layout->model, layout->state_of[node]);
}

static bool in_set(const Layout *layout, uint32_t node, size_t set) {
    const Model *model = layout->model;
    uint32_t state = layout->state_of[node];
    bool unknown = model->unknown[state] && !is_copy(layout, node);
    const bool member[] = {model->start[state] > 0 && !is_copy(layout, node), false,
                           rests(layout, node) && !unknown, unknown,
                           layout->target && layout->target[state]};
    return member[set];
}

static Cursor cursor_at(const Layout *layout, uint32_t node) {
    const uint32_t *first = &layout->model->first_pair[layout->state_of[node]];
    bool resting = rests(layout, node);
    return (Cursor){layout,
                    first[0],
                    first[0],
                    first[!resting],
                    layout->model->first_outcome[first[0]],
                    false,
                    resting,
                    {node, 0, node, NONE, 1, 0}};
}

static bool cursor_next(Cursor *cursor) {
    const Model *model = cursor->layout->model;
    if (cursor->rests) {
        cursor->rests = false;
        return true;
    }
    while (cursor->pair < cursor->end_pair) {
        uint32_t next = model->next[cursor->outcome], at = cursor->outcome, merged = 0;
        const uint32_t *node = &cursor->layout->first_node[next];
        Transition row = {cursor->row.node,
                          cursor->pair - cursor->first_pair,
                          node[0] + cursor->at_copy,
                          model->pair_action[cursor->pair],
                          0,
                          0};
        uint32_t end = model->first_outcome[cursor->pair + 1];
        for (; at < end && model->next[at] == next; at++) {
            if ((model->done[at] && node[1] - node[0] > 1) != cursor->at_copy)
                continue;
            row.probability += model->probability[at];
            double share = merged++ ? model->probability[at] / row.probability : 1;
            row.reward += share * (model->reward[at] - row.reward);
        }
        if (cursor->at_copy) {
            cursor->outcome = at;
            cursor->pair += at == end;
        }
        cursor->at_copy = !cursor->at_copy;
        if (merged) {
            cursor->row = row;
            return true;
        }
    }
    return false;
}

static bool is_identifier(Text text) {
    for (size_t i = 0; i < text.length; i++)
        if (!isalnum((unsigned char)text.bytes[i]) && text.bytes[i] != '_')
            return false;
    return text.length && isalpha((unsigned char)text.bytes[0]);
}

static void lay_out(Layout *layout) {
    const Model *model = layout->model;
    uint32_t *first = layout->first_node = NEW(uint32_t, model->state_count + 1);
    for (uint32_t i = 0; i < model->outcome_count; i++)
        first[model->next[i] + 1] |= model->done[i] && (model_action_count(model, model->next[i]) ||
                                                        model->unknown[model->next[i]]);
    layout->state_of = NEW(uint32_t, 2 * (size_t)model->state_count);
    for (uint32_t state = 0; state < model->state_count; state++) {
        first[state + 1] += first[state] + 1;
        while (layout->node_count < first[state + 1])
            layout->state_of[layout->node_count++] = state;
    }
    for (uint32_t node = 0; node < layout->node_count; node++) {
        Cursor cursor = cursor_at(layout, node);
        for (; cursor_next(&cursor); layout->transition_count++)
            layout->reward_count += cursor.row.reward != 0;
        layout->choice_count += cursor.row.choice + 1;
    }
    layout->plain_actions = true;
    for (uint32_t action = 0; action < model->actions.count; action++)
        layout->plain_actions &= is_identifier(labels_text(&model->actions, action));
}

// For short text without any of the user's.
static void PRINTF_LIKE(2) print(Buffer *out, const char *format, ...) {
    enum { ROOM = 256 };
    va_list arguments;
    va_start(arguments, format);
    out->length += (size_t)vsnprintf(buffer_room(out, ROOM), ROOM, format, arguments);
    va_end(arguments);
}

static void print_number(Buffer *out, double value, const char *after) {
    out->length += format_number(value, buffer_room(out, NUMBER_ROOM));
    buffer_append(out, text_of(after));
}

static void print_name(Buffer *out, Text name) {
    print(out, " is \"");
    for (size_t i = 0; i < name.length; i++) {
        unsigned char byte = name.bytes[i];
        if (byte <= ' ' || byte == '%' || byte == '"' || byte >= 0x7F)
            print(out, "%%%02X", byte);
        else
            buffer_append(out, (Text){name.bytes + i, 1});
    }
    print(out, "\"");
}

static void print_action(Buffer *out, const Layout *layout, uint32_t action) {
    if (layout->plain_actions)
        buffer_append(out, labels_text(&layout->model->actions, action));
    else
        print(out, "a%u", action);
}

static void print_node_name(void *context, size_t node, Buffer *out) {
    const Layout *layout = context;
    uint32_t state = layout->state_of[node];
    print(out, "%s state %zu", layout->comment, node);
    print_name(out, labels_text(&layout->model->states, state));
    if (in_set(layout, node, 0) && layout->model->start[state] != 1) {
        print(out, " starting ");
        print_number(out, layout->model->start[state], "");
    }
    print(out, "\n");
}

static void write_names(Writer *writer, Layout *layout) {
    writer_each(writer, layout->node_count, print_node_name, layout);
    for (uint32_t action = 0; !layout->plain_actions && action < layout->model->actions.count;
         action++) {
        Buffer *out = writer_row(writer);
        print(out, "%s action a%u", layout->comment, action);
        print_name(out, labels_text(&layout->model->actions, action));
        print(out, "\n");
    }
}

static void print_ends(Buffer *out, const Layout *layout, Transition row) {
    print_number(out, row.node, " ");
    if (layout->model->actions.count)
        print_number(out, row.choice, " ");
    print_number(out, row.next, " ");
}

static void print_transitions(void *context, size_t node, Buffer *out) {
    const Layout *layout = context;
    for (Cursor cursor = cursor_at(layout, node); cursor_next(&cursor);) {
        bool named = layout->model->actions.count && cursor.row.action != NONE;
        print_ends(out, layout, cursor.row);
        print_number(out, MIN(cursor.row.probability, 1), named ? " " : "");
        if (named)
            print_action(out, layout, cursor.row.action);
        buffer_append(out, text_of("\n"));
    }
}

static void print_rewards(void *context, size_t node, Buffer *out) {
    const Layout *layout = context;
    for (Cursor cursor = cursor_at(layout, node); cursor_next(&cursor);) {
        // Storm cannot read an empty file.
        if (cursor.row.reward != 0 || (layout->checker == CHECKER_STORM && node == 0)) {
            print_ends(out, layout, cursor.row);
            print_number(out, cursor.row.reward, "\n");
        }
    }
}

static void write_sizes(Writer *writer, const Layout *layout, size_t lines) {
    Buffer *out = writer_row(writer);
    print(out, "%u ", layout->node_count);
    if (layout->model->actions.count)
        print(out, "%zu ", layout->choice_count);
    print(out, "%zu\n", lines);
}

static void write_transitions(Writer *writer, Layout *layout) {
    if (layout->checker == CHECKER_PRISM)
        write_sizes(writer, layout, layout->transition_count);
    else
        print(writer_row(writer), layout->model->actions.count ? "mdp\n" : "dtmc\n");
    writer_each(writer, layout->node_count, print_transitions, layout);
}

static void write_rewards(Writer *writer, Layout *layout) {
    if (layout->checker == CHECKER_PRISM)
        write_sizes(writer, layout, layout->reward_count);
    writer_each(writer, layout->node_count, print_rewards, layout);
}

// There are none, but an older file of that name would be taken for this model's.
static void write_state_rewards(Writer *writer, Layout *layout) {
    print(writer_row(writer), "%u 0\n", layout->checker == CHECKER_PRISM ? layout->node_count : 0);
}

static void print_sets(Buffer *out, const Layout *layout, uint32_t node) {
    for (size_t set = 0; set < COUNT_OF(SET_NAMES); set++) {
        if (in_set(layout, node, set) && layout->checker == CHECKER_PRISM)
            print(out, " %zu", set);
        else if (in_set(layout, node, set))
            print(out, " %s", SET_NAMES[set]);
    }
}

static void print_labels(void *context, size_t node, Buffer *out) {
    const Layout *layout = context;
    size_t line_start = out->length;
    print_number(out, (double)node, layout->checker == CHECKER_PRISM ? ":" : "");
    size_t sets_start = out->length;
    print_sets(out, layout, node);
    if (out->length == sets_start)
        out->length = line_start;
    else
        print(out, "\n");
}

static void write_labels(Writer *writer, Layout *layout) {
    Buffer *out = writer_row(writer);
    bool prism = layout->checker == CHECKER_PRISM;
    print(out, "%s", prism ? "" : "#DECLARATION\n");
    for (size_t set = 0; set < COUNT_OF(SET_NAMES) - !layout->target; set++) {
        if (prism)
            print(out, "%s%zu=\"%s\"", set ? " " : "", set, SET_NAMES[set]);
        else
            print(out, "%s%s", set ? " " : "", SET_NAMES[set]);
    }
    print(out, prism ? "\n" : "\n#END\n");
    writer_each(writer, layout->node_count, print_labels, layout);
}

// This format has rewards for actions alone, so each gets its expected one.
static void print_drn_state(void *context, size_t node, Buffer *out) {
    const Layout *layout = context;
    print(out, "state %zu [0]", node);
    print_sets(out, layout, node);
    uint32_t choice = NONE;
    for (Cursor cursor = cursor_at(layout, node); cursor_next(&cursor);) {
        if (cursor.row.choice != choice) {
            choice = cursor.row.choice;
            double reward = cursor.row.reward;
            for (Cursor rest = cursor; cursor_next(&rest) && rest.row.choice == choice;)
                reward += rest.row.probability * (rest.row.reward - cursor.row.reward);
            print(out, "\n\taction ");
            if (layout->model->actions.count && cursor.row.action != NONE)
                print_action(out, layout, cursor.row.action);
            else
                print(out, "__NOLABEL__");
            print(out, " [");
            print_number(out, reward, "]");
        }
        buffer_append(out, text_of("\n\t\t"));
        print_number(out, cursor.row.next, " : ");
        print_number(out, MIN(cursor.row.probability, 1), "");
    }
    print(out, "\n");
}

static void write_drn(Writer *writer, Layout *layout) {
    print(writer_row(writer),
          "@type: %s\n@parameters\n\n@reward_models\nreward\n@nr_states\n%u\n@nr_choices\n%zu\n"
          "@model\n",
          layout->model->actions.count ? "MDP" : "DTMC", layout->node_count, layout->choice_count);
    layout->comment = "//";
    write_names(writer, layout);
    writer_each(writer, layout->node_count, print_drn_state, layout);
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
    Layout layout = {model, checker, target, .comment = "#"};
    lay_out(&layout);
    writer_keep_layout(writer);
    char *stem = path ? explicit_stem(path) : NULL;
    if (stem)
        write_files(writer, stem, &layout);
    else
        (checker == CHECKER_PRISM ? write_pexp : write_drn)(writer, &layout);
    free(stem);
    free(layout.first_node);
    free(layout.state_of);
}
