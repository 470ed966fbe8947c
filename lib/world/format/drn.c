// Storm's direct encoding (.drn): a header of @keys, then each state with its actions under it.
#include "world/format/draft.h"
#include "world/format/formats.h"

typedef struct {
    Draft draft;
    Outcome row; // what the lines above have said of the next transition
    uint32_t nodes, choices, declared_choices;
    double state_reward;
} Drn;

static bool recognises(Source *source) {
    Text ahead = source_peek(source, AHEAD_BYTES), line = {ahead.bytes, 0};
    while (ahead.length && (!line.length || text_starts(line, "//")))
        line = text_trim(text_cut(&ahead, '\n'));
    return text_starts(line, "@type:");
}

static bool next_line(Draft *draft) {
    while (lines_next(&draft->lines)) {
        Text line = draft->lines.rest;
        if (line.bytes[0] != '/' || !text_starts(line, "//"))
            return true;
        draft->lines.rest = text_trim(text_from(line, 2));
        draft_take_comment(draft);
    }
    return false;
}

static void read_header(Drn *file) {
    Draft *draft = &file->draft;
    Lines *lines = &draft->lines;
    char *key = NULL;
    while (next_line(draft) && !lines_skip_word(lines, "@model")) {
        if (lines->rest.bytes[0] == '@') {
            free(key);
            key = text_copy(text_cut(&lines->rest, ':'));
        }
        Text value = lines->rest = text_trim(lines->rest);
        if (!value.length)
            continue;
        if (!key || strcmp(key, "@parameters") == 0)
            lines_fail(lines, value, "a key such as @type, and no parameters");
        if (strcmp(key, "@type") == 0)
            draft_set_type(draft, value);
        else if (strcmp(key, "@nr_states") == 0)
            draft->declared_nodes = lines_take_index(lines, INT32_MAX, "the number of states");
        else if (strcmp(key, "@nr_choices") == 0)
            file->declared_choices = lines_take_index(lines, INT32_MAX, "the number of choices");
        else if (strcmp(key, "@reward_models") == 0 && memchr(value.bytes, ' ', value.length))
            note("%s: of the reward models %.*s, only the first is used",
                 source_name(lines->source), SHOWN(value));
    }
    free(key);
}

// Such as "[1, 0.5]", with a value for each reward model; it may be absent.
static double read_reward(Lines *lines) {
    if (!lines_skip_mark(lines, '['))
        return 0;
    Text rewards = text_cut(&lines->rest, ']');
    lines->rest = text_trim(lines->rest);
    Lines first = {lines->source, text_cut(&rewards, ',')};
    double reward = lines_take_number(&first, "a reward");
    lines_take_end(&first);
    return reward;
}

static void read_state(Drn *file) {
    Draft *draft = &file->draft;
    Lines *lines = &draft->lines, before = *lines;
    if (draft_take_node(draft) != file->nodes)
        lines_fail(lines, lines_word(&before), "the states in order, from 0");
    file->row = (Outcome){.state = file->nodes++, .action = NONE};
    file->state_reward = read_reward(lines);
    for (; lines->rest.length; lines->rest = text_trim(lines->rest)) {
        Text label = lines_skip_mark(lines, '"') ? text_cut(&lines->rest, '"') : lines_word(lines);
        draft_add_member(draft, labels_add(&draft->set_names, label), file->row.state);
    }
}

static void read_action(Drn *file) {
    Draft *draft = &file->draft;
    Text word = lines_word(&draft->lines);
    file->choices++;
    if (++file->row.action > 0 && !draft->has_choices)
        lines_fail(&draft->lines, word, "one action for each state of a DTMC");
    if (!text_equal(word, text_of("__NOLABEL__")))
        draft_add_word(draft, file->row.state, file->row.action, word);
    file->row.reward = file->state_reward + read_reward(&draft->lines);
}

static void read_transition(Drn *file) {
    Draft *draft = &file->draft;
    file->row.next = draft_take_node(draft);
    if (!lines_skip_mark(&draft->lines, ':'))
        lines_fail(&draft->lines, draft->lines.rest, "a ':' and a probability");
    file->row.weight = draft_take_probability(draft);
    draft_add(draft, file->row);
}

static Model *read_drn(Source *source, const char *path) {
    (void)path;
    Drn file = {.draft.lines.source = source, .row.action = NONE};
    Lines *lines = &file.draft.lines;
    read_header(&file);
    bool awaits_row = false;
    for (; next_line(&file.draft); lines_take_end(lines)) {
        if (!awaits_row && lines_skip_word(lines, "state")) {
            read_state(&file);
        } else if (!awaits_row && file.nodes && lines_skip_word(lines, "action")) {
            read_action(&file);
            awaits_row = true;
        } else if (file.row.action != NONE) {
            read_transition(&file);
            awaits_row = false;
        } else {
            lines_fail(lines, lines_word(lines), file.nodes ? "an action" : "a state");
        }
    }
    if (awaits_row || file.nodes != file.draft.declared_nodes ||
        (file.declared_choices && file.choices != file.declared_choices))
        lines_fail(lines, text_of(""), "all the states and choices that the header announces");
    return draft_model(&file.draft, source_name(source));
}

const Format drn_format = {".drn", recognises, read_drn};
