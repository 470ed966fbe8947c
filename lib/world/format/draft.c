#include "world/format/draft.h"

#include "world/rounding.h"

// Nodes without a transition take memory too, so a short file may not claim very many.
enum { MOST_IDLE_NODES = 1 << 16 };

uint32_t draft_take_node(Draft *draft) {
    if (!draft->declared_nodes)
        return lines_take_index(&draft->lines, INT32_MAX, "the number of a state");
    return lines_take_index(&draft->lines, draft->declared_nodes,
                            "a number below the count of states");
}

double draft_take_probability(Draft *draft) {
    Text word = lines_word(&draft->lines);
    double value;
    int last_digit;
    if (!parse_printed_number(word, '.', &value, &last_digit) || value < 0 || value > 1 + 1e-6)
        lines_fail(&draft->lines, word,
                   "a probability; rates, intervals and parameters are not read");
    draft->builder.finest_digit = finer_digit(draft->builder.finest_digit, last_digit);
    return value;
}

void draft_set_type(Draft *draft, Text type) {
    draft->has_choices = names_match(type, text_of("mdp"));
    if (!draft->has_choices && !names_match(type, text_of("dtmc")))
        lines_fail(&draft->lines, type, "a model in discrete time: a DTMC or an MDP");
}

static inline uint64_t choice_key(uint32_t node, uint32_t choice) {
    return (uint64_t)node << 32 | choice;
}

static inline int compare_rows(const void *a, const void *b) {
    const Outcome *left = a, *right = b;
    uint64_t first = choice_key(left->state, left->action);
    uint64_t second = choice_key(right->state, right->action);
    if (first != second)
        return first < second ? -1 : 1;
    return (left->next > right->next) - (left->next < right->next);
}

static int compare_words(const void *a, const void *b) {
    const ChoiceWord *left = a, *right = b;
    return compare_rows(&(Outcome){left->node, left->choice, .next = left->word},
                        &(Outcome){right->node, right->choice, .next = right->word});
}

void draft_add(Draft *draft, Outcome row) {
    Builder *builder = &draft->builder;
    builder->keeps_zeros = true; // a reward may yet be listed for such a row
    draft->is_unsorted |=
        builder->row_count && compare_rows(&builder->rows[builder->row_count - 1], &row) > 0;
    builder_add(builder, row);
}

void draft_add_word(Draft *draft, uint32_t node, uint32_t choice, Text word) {
    size_t last = draft->word_count - 1;
    if (draft->word_count && draft->words[last].node == node && draft->words[last].choice == choice)
        return;
    RESERVE(draft->words, draft->word_capacity, draft->word_count + 1);
    draft->words[draft->word_count++] =
        (ChoiceWord){node, choice, labels_add(&draft->action_words, word)};
}

static void sort_rows(Draft *draft) {
    if (draft->is_unsorted)
        qsort(draft->builder.rows, draft->builder.row_count, sizeof(Outcome), compare_rows);
    if (draft->is_unsorted && draft->words)
        qsort(draft->words, draft->word_count, sizeof(ChoiceWord), compare_words);
    draft->is_unsorted = false;
}

// The first row that is not before `least`. Rewards are mostly listed in order, so the search
// widens from the last row found.
static size_t seek_row(Draft *draft, const Outcome *least) {
    const Outcome *rows = draft->builder.rows;
    size_t count = draft->builder.row_count, low = draft->sought, high = low;
    if (low && compare_rows(&rows[low - 1], least) >= 0)
        low = 0;
    for (size_t stride = 1; high < count && compare_rows(&rows[high], least) < 0; stride *= 2) {
        low = high + 1;
        high = MIN(high + stride, count);
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_rows(&rows[middle], least) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return draft->sought = low;
}

bool draft_add_reward(Draft *draft, Outcome row, bool of_node) {
    sort_rows(draft);
    Outcome *rows = draft->builder.rows;
    size_t first = seek_row(draft, &row), at = first;
    while (at < draft->builder.row_count &&
           (of_node ? rows[at].state == row.state : compare_rows(&rows[at], &row) == 0))
        rows[at++].reward += row.reward;
    return at > first;
}

void draft_add_member(Draft *draft, uint32_t set, uint32_t node) {
    RESERVE(draft->members, draft->member_capacity, draft->member_count + 1);
    draft->members[draft->member_count++] = (Membership){set, node};
}

// A name is one word between quotes, with %XX for the bytes that would break it.
static uint32_t add_name(Labels *names, Text word) {
    char *name = NEW(char, word.length);
    size_t length = 0;
    for (size_t i = 1; i + 1 < word.length; i++) {
        bool may_escape = word.bytes[i] == '%' && i + 3 < word.length;
        long code =
            may_escape ? strtol((char[]){word.bytes[i + 1], word.bytes[i + 2], 0}, NULL, 16) : 0;
        name[length++] = (char)(code > 0 ? code : word.bytes[i]);
        i += code > 0 ? 2 : 0;
    }
    uint32_t id = labels_add(names, (Text){name, length});
    free(name);
    return id;
}

void draft_take_comment(Draft *draft) {
    Lines *lines = &draft->lines;
    bool of_state = lines_skip_word(lines, "state");
    if (!of_state && !lines_skip_word(lines, "action"))
        return;
    Lines after = *lines;
    Text subject = lines_word(&after);
    Text name = lines_skip_word(&after, "is") ? lines_word(&after) : text_of("");
    if (name.length < 2 || !text_starts(name, "\"") || !text_ends(name, "\""))
        return;
    if (!of_state) {
        if (name.length == 2)
            lines_fail(lines, name, "the name of an action");
        map_intern(&draft->name_of_word, labels_add(&draft->action_words, subject),
                   add_name(&draft->action_names, name));
        return;
    }
    NodeNote node = {draft_take_node(draft), add_name(&draft->builder.states, name), 0};
    if (lines_skip_word(&after, "starting"))
        node.start = fabs(lines_take_number(&after, "a start weight"));
    RESERVE(draft->notes, draft->note_capacity, draft->note_count + 1);
    draft->notes[draft->note_count++] = node;
}

static uint32_t count_nodes(const Draft *draft, const char *name) {
    const Builder *builder = &draft->builder;
    uint32_t count = draft->declared_nodes;
    for (size_t i = 0; i < builder->row_count; i++)
        count = MAX(count, MAX(builder->rows[i].state, builder->rows[i].next) + 1);
    if (!builder->row_count || count > 2 * builder->row_count + MOST_IDLE_NODES)
        fail("%s: found %zu transitions, too few for %u states", name, builder->row_count, count);
    for (size_t i = 0; i < draft->member_count; i++)
        if (draft->members[i].state >= count)
            fail("%s: state %u has a label, but the last state is %u", name,
                 draft->members[i].state, count - 1);
    return count;
}

// Each node's state. Two nodes of one name are a state and its copy that `done` rows enter.
static uint32_t *name_nodes(Draft *draft, uint32_t count, const char *name) {
    bool named = draft->note_count == count;
    for (uint32_t node = 0; named && node < count; node++)
        named = draft->notes[node].node == node;
    if (draft->note_count && !named)
        fail("%s: the names given are not those of its %u states, in order", name, count);
    if (!named)
        draft->builder.states = labels_numbered(0, count);
    uint32_t *state = NEW(uint32_t, count);
    for (uint32_t node = 0; node < count; node++)
        state[node] = named ? draft->notes[node].state : node;
    return state;
}

static uint32_t set_named(const Draft *draft, const char *name) {
    return labels_find(&draft->set_names, text_of(name));
}

// Without an "init" label, both checkers start in state 0.
static void add_starts(Draft *draft, const uint32_t *state) {
    uint32_t init = set_named(draft, "init");
    for (size_t i = 0; i < draft->member_count; i++) {
        uint32_t node = draft->members[i].state;
        double weight =
            draft->note_count && draft->notes[node].start ? draft->notes[node].start : 1;
        if (draft->members[i].set == init)
            builder_add_start(&draft->builder, state[node], weight);
    }
    if (!draft->builder.start_count)
        builder_add_start(&draft->builder, state[0], 1);
}

// The checkers have no endings, only nodes that stay where they are and pay nothing. Our own files
// label those that are endings. A world needs a row, so if all are endings, they keep theirs.
static bool *find_live_nodes(const Draft *draft, uint32_t count) {
    bool *live = NEW(bool, count), any = false;
    memset(live, draft->note_count && set_named(draft, "init") != NONE, count);
    uint32_t done = set_named(draft, "done"), unknown = set_named(draft, "unknown");
    for (size_t i = 0; i < draft->member_count; i++)
        if (draft->members[i].set == done || draft->members[i].set == unknown)
            live[draft->members[i].state] = false;
    const Outcome *rows = draft->builder.rows, *end = rows + draft->builder.row_count;
    for (const Outcome *row = rows; row < end; row++) {
        bool rests = row->next == row->state && row->reward == 0 && row->weight >= 1 - 1e-6;
        any |= live[row->state] |= row->weight > 0 && !rests;
    }
    for (const Outcome *row = rows; !any && row < end; row++)
        live[row->state] = true;
    return live;
}

typedef struct {
    size_t at;  // in the draft's words, which are asked for in order
    Map owners; // the last node to use each action, since two choices of one node may share a word
} Naming;

// A choice is called by its action, or else by its number.
static uint32_t name_choice(Draft *draft, Naming *naming, uint32_t node, uint32_t choice) {
    uint32_t word = NONE;
    for (; naming->at < draft->word_count; naming->at++) {
        ChoiceWord given = draft->words[naming->at];
        if (choice_key(given.node, given.choice) > choice_key(node, choice))
            break;
        if (word == NONE && given.node == node && given.choice == choice)
            word = given.word;
    }
    Labels *actions = &draft->builder.actions;
    uint32_t name = map_find(&draft->name_of_word, word);
    uint32_t action = name != NONE   ? labels_add(actions, labels_text(&draft->action_names, name))
                      : word != NONE ? labels_add(actions, labels_text(&draft->action_words, word))
                                     : labels_add_integer(actions, choice);
    while (map_intern(&naming->owners, action, NONE - 1) == node) {
        Text taken = labels_text(actions, action);
        char *distinct = string_format("%.*s.%u", (int)taken.length, taken.bytes, choice);
        action = labels_add(actions, text_of(distinct));
        free(distinct);
    }
    map_probe(&naming->owners, action)->id = node;
    return action;
}

// From nodes and choices to states and actions, in place.
static void translate_rows(Draft *draft, const uint32_t *state, const bool *live) {
    Builder *builder = &draft->builder;
    Naming naming = {0};
    size_t kept = 0;
    uint64_t named = UINT64_MAX;
    uint32_t action = 0;
    for (size_t i = 0; i < builder->row_count; i++) {
        Outcome row = builder->rows[i];
        if (!live[row.state])
            continue;
        if (draft->has_choices && named != choice_key(row.state, row.action))
            action = name_choice(draft, &naming, row.state, row.action);
        named = choice_key(row.state, row.action);
        if (row.weight > 0)
            builder->rows[kept++] = (Outcome){state[row.state], action,     state[row.next],
                                              !live[row.next],  row.reward, row.weight};
    }
    builder->row_count = kept;
    map_free(&naming.owners);
}

Model *draft_model(Draft *draft, const char *name) {
    sort_rows(draft);
    uint32_t count = count_nodes(draft, name), *state = name_nodes(draft, count, name);
    bool *live = find_live_nodes(draft, count);
    translate_rows(draft, state, live);
    add_starts(draft, state);
    for (size_t i = 0; i < draft->member_count; i++)
        draft->members[i].state = state[draft->members[i].state];
    free(live);
    free(state);
    free(draft->words);
    free(draft->notes);
    labels_free(&draft->action_words);
    labels_free(&draft->action_names);
    map_free(&draft->name_of_word);

    Model *model = builder_model(&draft->builder, name);
    model->set_names = draft->set_names;
    model->members = draft->members;
    model->member_count = draft->member_count;
    return model;
}
