// Storm's direct encoding (.drn): a header of @keys, then each state with its actions under it.
#include "world/format/checker.h"

typedef struct {
    Draft draft;
    Transition row; // what the lines above have said of the next transition
    uint32_t nodes, choices, declared_choices;
    double state_reward;
} Drn;

bool drn_recognises(Source *source) {
    Text ahead = source_peek(source, AHEAD_BYTES), line = {ahead.bytes, 0};
    while (ahead.length && (!line.length || text_starts(line, "//")))
        line = text_trim(text_cut(&ahead, '\n'));
    return text_starts(line, "@type:");
}

static bool next_line(Draft *draft) {
    while (draft_next_line(draft)) {
        if (!text_starts(draft->line, "//"))
            return true;
        draft_comment(draft, text_from(draft->line, 2));
    }
    return false;
}

static void read_header(Drn *file) {
    Draft *draft = &file->draft;
    char *key = NULL;
    while (next_line(draft) && !text_equal(draft->line, text_of("@model"))) {
        if (draft->line.bytes[0] == '@') {
            free(key);
            key = text_copy(text_cut(&draft->line, ':'));
        }
        Text value = text_trim(draft->line);
        if (!value.length)
            continue;
        if (!key || strcmp(key, "@parameters") == 0)
            draft_fail(draft, value, "a key such as @type, and no parameters");
        if (strcmp(key, "@type") == 0)
            draft_model_type(draft, value);
        else if (strcmp(key, "@nr_states") == 0)
            draft->declared_nodes = draft_index(draft, value, "the number of states");
        else if (strcmp(key, "@nr_choices") == 0)
            file->declared_choices = draft_index(draft, value, "the number of choices");
        else if (strcmp(key, "@reward_models") == 0 && memchr(value.bytes, ' ', value.length))
            note("%s: of the reward models %.*s, only the first is used",
                 source_name(draft->source), SHOWN(value));
    }
    free(key);
}

// Such as "[1, 0.5]", with a value for each reward model; it may be absent.
static double read_reward(Draft *draft) {
    draft->line = text_trim(draft->line);
    if (!text_starts(draft->line, "["))
        return 0;
    Text rewards = text_from(text_cut(&draft->line, ']'), 1);
    return draft_number(draft, text_trim(text_cut(&rewards, ',')), "a reward");
}

static void read_state(Drn *file) {
    Draft *draft = &file->draft;
    Text word = text_word(&draft->line);
    if (draft_node(draft, word) != file->nodes)
        draft_fail(draft, word, "the states in order, from 0");
    file->row = (Transition){.node = file->nodes++, .choice = NONE};
    file->state_reward = read_reward(draft);
    while ((draft->line = text_trim(draft->line)).length) {
        bool quoted = draft->line.bytes[0] == '"';
        draft->line = text_from(draft->line, quoted);
        Text label = quoted ? text_cut(&draft->line, '"') : text_word(&draft->line);
        draft_add_member(draft, labels_add(&draft->set_names, label), file->row.node);
    }
}

static void read_action(Drn *file) {
    Draft *draft = &file->draft;
    Text word = text_word(&draft->line);
    file->choices++;
    if (++file->row.choice > 0 && !draft->has_choices)
        draft_fail(draft, word, "one action for each state of a DTMC");
    bool named = !text_equal(word, text_of("__NOLABEL__"));
    file->row.action = named ? labels_add(&draft->action_words, word) : NONE;
    file->row.reward = file->state_reward + read_reward(draft);
    draft_end_line(draft);
}

Model *drn_read(Source *source, const char *path) {
    (void)path;
    Drn file = {.draft.source = source, .row.choice = NONE};
    Draft *draft = &file.draft;
    read_header(&file);
    bool awaits_row = false;
    while (next_line(draft)) {
        Text line = draft->line, word = text_word(&draft->line);
        if (!awaits_row && text_equal(word, text_of("state"))) {
            read_state(&file);
        } else if (!awaits_row && file.nodes && text_equal(word, text_of("action"))) {
            read_action(&file);
            awaits_row = true;
        } else if (file.row.choice != NONE) {
            file.row.next = draft_node(draft, text_trim(text_cut(&line, ':')));
            file.row.probability = draft_probability(draft, text_trim(line));
            draft_add(draft, file.row);
            awaits_row = false;
        } else {
            draft_fail(draft, word, file.nodes ? "an action" : "a state");
        }
    }
    if (awaits_row || file.nodes != draft->declared_nodes ||
        (file.declared_choices && file.choices != file.declared_choices))
        draft_fail(draft, text_of(""), "all the states and choices that the header announces");
    return draft_model(draft, source_name(source));
}
