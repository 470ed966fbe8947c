#include "world/format/checker.h"

#include "stream/reader.h"
#include "world/builder.h"
#include "world/rounding.h"

#include <math.h>

// Nodes without a transition take memory too, so a short file may not claim very many.
enum { MOST_IDLE_NODES = 1 << 16 };

bool draft_next_line(Draft *draft) {
    while (source_line(draft->source, &draft->line))
        if ((draft->line = text_trim(draft->line)).length)
            return true;
    return false;
}

void draft_fail(const Draft *draft, Text found, const char *expected) {
    Place place = {source_name(draft->source), source_line_number(draft->source)};
    if (!found.length)
        fail_at(place, "found nothing more, expected %s", expected);
    fail_at(place, "found '%.*s', expected %s", SHOWN(found), expected);
}

uint32_t draft_index(const Draft *draft, Text word, const char *expected) {
    uint64_t index;
    if (!parse_count(word, &index) || index >= INT32_MAX)
        draft_fail(draft, word, expected);
    return index;
}

uint32_t draft_node(const Draft *draft, Text word) {
    uint32_t node = draft_index(draft, word, "the number of a state");
    if (draft->declared_nodes && node >= draft->declared_nodes)
        draft_fail(draft, word, "a number below the count of states");
    return node;
}

double draft_number(const Draft *draft, Text word, const char *expected) {
    double value;
    if (!parse_number(word, &value) || !isfinite(value))
        draft_fail(draft, word, expected);
    return value;
}

double draft_probability(Draft *draft, Text word) {
    double value;
    int last_digit;
    if (!parse_printed_number(word, '.', &value, &last_digit) || value < 0 || value > 1 + 1e-6)
        draft_fail(draft, word, "a probability; rates, intervals and parameters are not read");
    draft->finest_digit = finer_digit(draft->finest_digit, last_digit);
    return value;
}

void draft_model_type(Draft *draft, Text word) {
    draft->has_choices = names_match(word, text_of("mdp"));
    if (!draft->has_choices && !names_match(word, text_of("dtmc")))
        draft_fail(draft, word, "a model in discrete time: a DTMC or an MDP");
}

void draft_end_line(Draft *draft) {
    Text word = text_word(&draft->line);
    if (word.length)
        draft_fail(draft, word, "the end of the line");
}

void draft_add(Draft *draft, Transition row) {
    RESERVE(draft->rows, draft->row_capacity, draft->row_count + 1);
    draft->rows[draft->row_count++] = row;
}

void draft_add_member(Draft *draft, uint32_t set, uint32_t node) {
    RESERVE(draft->members, draft->member_capacity, draft->member_count + 1);
    draft->members[draft->member_count++] = (Membership){set, node};
}

// A name is one word between quotes, with %XX for the bytes that would break it.
static uint32_t add_name(Draft *draft, Text word) {
    char *name = NEW(char, word.length);
    size_t length = 0;
    for (size_t i = 1; i + 1 < word.length; i++) {
        name[length++] = word.bytes[i];
        if (word.bytes[i] == '%' && i + 3 < word.length) {
            name[length - 1] =
                (char)strtol((char[]){word.bytes[i + 1], word.bytes[i + 2], 0}, NULL, 16);
            i += 2;
        }
    }
    uint32_t id = labels_add(&draft->names, (Text){name, length});
    free(name);
    return id;
}

void draft_comment(Draft *draft, Text comment) {
    Text noun = text_word(&comment), subject = text_word(&comment);
    Text verb = text_word(&comment), name = text_word(&comment);
    if (!text_equal(verb, text_of("is")) || !text_starts(name, "\"") || !text_ends(name, "\""))
        return;
    if (text_equal(noun, text_of("action")))
        map_intern(&draft->action_names, labels_add(&draft->action_words, subject),
                   add_name(draft, name));
    if (!text_equal(noun, text_of("state")))
        return;
    NodeNote node = {draft_node(draft, subject), add_name(draft, name), 0};
    if (text_equal(text_word(&comment), text_of("starting")))
        node.start = fabs(draft_number(draft, text_word(&comment), "a start weight"));
    RESERVE(draft->notes, draft->note_capacity, draft->note_count + 1);
    draft->notes[draft->note_count++] = node;
}

int compare_transitions(const void *a, const void *b) {
    const Transition *left = a, *right = b;
    if (left->node != right->node)
        return left->node < right->node ? -1 : 1;
    if (left->choice != right->choice)
        return left->choice < right->choice ? -1 : 1;
    return (left->next > right->next) - (left->next < right->next);
}

void draft_sort(Draft *draft) {
    for (size_t i = 1; i < draft->row_count; i++) {
        if (compare_transitions(&draft->rows[i - 1], &draft->rows[i]) > 0) {
            qsort(draft->rows, draft->row_count, sizeof(Transition), compare_transitions);
            return;
        }
    }
}

static uint32_t count_nodes(const Draft *draft, const char *name) {
    uint32_t count = draft->declared_nodes;
    for (size_t i = 0; i < draft->row_count; i++)
        count = MAX(count, MAX(draft->rows[i].node, draft->rows[i].next) + 1);
    if (!draft->row_count || count > 2 * draft->row_count + MOST_IDLE_NODES)
        fail("%s: found %zu transitions, too few for %u states", name, draft->row_count, count);
    for (size_t i = 0; i < draft->member_count; i++)
        if (draft->members[i].state >= count)
            fail("%s: state %u has a label, but the last state is %u", name,
                 draft->members[i].state, count - 1);
    return count;
}

// Each node's state. Two nodes of one name are a state and its copy that `done` rows enter.
static uint32_t *name_nodes(const Draft *draft, uint32_t count, Builder *builder,
                            const char *name) {
    bool named = draft->note_count == count;
    for (uint32_t node = 0; named && node < count; node++)
        named = draft->notes[node].node == node;
    if (draft->note_count && !named)
        fail("%s: the names given are not those of its %u states, in order", name, count);
    uint32_t *state = NEW(uint32_t, count);
    for (uint32_t node = 0; node < count; node++)
        state[node] = named ? labels_add(&builder->states,
                                         labels_text(&draft->names, draft->notes[node].name))
                            : labels_add_integer(&builder->states, node);
    return state;
}

// Without an "init" label, both checkers start in state 0.
static void add_starts(const Draft *draft, const uint32_t *state, Builder *builder) {
    uint32_t init = labels_find(&draft->set_names, text_of("init"));
    size_t starts = 0;
    for (size_t i = 0; i < draft->member_count; i++) {
        uint32_t node = draft->members[i].state;
        double weight =
            draft->note_count && draft->notes[node].start ? draft->notes[node].start : 1;
        if (draft->members[i].set == init) {
            builder_add_start(builder, state[node], weight);
            starts++;
        }
    }
    if (!starts)
        builder_add_start(builder, state[0], 1);
}

// The checkers have no endings, only nodes that stay where they are and pay nothing. But a world
// needs a row, so if all are such, they keep theirs.
static bool *find_live_nodes(const Draft *draft, uint32_t count) {
    bool *live = NEW(bool, count), any = false;
    for (const Transition *row = draft->rows; row < draft->rows + draft->row_count; row++) {
        bool rests = row->next == row->node && row->reward == 0 && row->probability >= 1 - 1e-6;
        any |= live[row->node] |= row->probability > 0 && !rests;
    }
    for (size_t i = 0; !any && i < draft->row_count; i++)
        live[draft->rows[i].node] = true;
    return live;
}

// A choice is called by its action, or else by its number. `owners` has the last node to use each
// name, since two choices of one node may share an action.
static uint32_t name_choice(const Draft *draft, const Transition *row, Labels *actions,
                            Map *owners) {
    uint32_t renamed = map_find(&draft->action_names, row->action);
    uint32_t action = renamed != NONE ? labels_add(actions, labels_text(&draft->names, renamed))
                      : row->action != NONE
                          ? labels_add(actions, labels_text(&draft->action_words, row->action))
                          : labels_add_integer(actions, row->choice);
    while (map_intern(owners, action, NONE - 1) == row->node) {
        Text taken = labels_text(actions, action);
        char *distinct = string_format("%.*s.%u", (int)taken.length, taken.bytes, row->choice);
        action = labels_add(actions, text_of(distinct));
        free(distinct);
    }
    map_probe(owners, action)->id = row->node;
    return action;
}

static void add_rows(const Draft *draft, const uint32_t *state, const bool *live,
                     Builder *builder) {
    Map owners = {0};
    uint32_t action = 0;
    for (const Transition *row = draft->rows; row < draft->rows + draft->row_count; row++) {
        if (!live[row->node])
            continue;
        if (draft->has_choices &&
            (row == draft->rows || row[-1].node != row->node || row[-1].choice != row->choice))
            action = name_choice(draft, row, &builder->actions, &owners);
        builder_add(builder, (Outcome){state[row->node], action, state[row->next], !live[row->next],
                                       row->reward, row->probability});
    }
    map_free(&owners);
}

Model *draft_model(Draft *draft, const char *name) {
    draft_sort(draft);
    Builder builder = {.finest_digit = draft->finest_digit};
    uint32_t count = count_nodes(draft, name), *state = name_nodes(draft, count, &builder, name);
    bool *live = find_live_nodes(draft, count);
    add_rows(draft, state, live, &builder);
    add_starts(draft, state, &builder);
    for (size_t i = 0; i < draft->member_count; i++)
        draft->members[i].state = state[draft->members[i].state];
    free(live);
    free(state);
    free(draft->rows);
    free(draft->notes);
    labels_free(&draft->action_words);
    labels_free(&draft->names);
    map_free(&draft->action_names);

    Model *model = builder_model(&builder, name);
    model->set_names = draft->set_names;
    model->members = draft->members;
    model->member_count = draft->member_count;
    return model;
}
