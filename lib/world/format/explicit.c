// Explicit model files: PRISM's and Storm's .tra with the files beside it, and PRISM's .pexp, which
// holds them all as sections. PRISM begins each with its sizes, and Storm does not.
#include "base/number.h"
#include "world/format/draft.h"
#include "world/format/formats.h"

#include <ctype.h>
#include <glob.h>
#include <unistd.h>

typedef enum { TRANSITIONS, LABELS, STATE_REWARDS, TRANSITION_REWARDS, SKIPPED } Part;

typedef struct {
    Draft draft;
    bool is_storm, is_whole; // whole: the file has sections, so none beside it is read
    Part part;
    size_t lines, promised; // in this part: those read, and those that PRISM's sizes announce
    bool declaring;         // between Storm's #DECLARATION and #END
    Map set_of_index;       // PRISM's numbers for labels
    Labels structures;      // the names of reward structures
    bool has_rewards, skips_rewards;
} Explicit;

static size_t count_words(Text line, bool *all_counts) {
    size_t count = 0;
    uint64_t number;
    for (Text word; (word = text_word(&line)).length; count++)
        if (all_counts)
            *all_counts &= parse_count(word, &number);
    return count;
}

static Text next_filled_line(Text *text) {
    Text line = {text->bytes, 0};
    while (text->length && !line.length)
        line = text_trim(text_cut(text, '\n'));
    return line;
}

static bool recognises(Source *source) {
    Text ahead = source_peek(source, AHEAD_BYTES);
    Text first = next_filled_line(&ahead), second = next_filled_line(&ahead);
    bool sizes = true;
    size_t words = count_words(first, &sizes);
    if (text_starts(first, "# Transitions ("))
        return true;
    if (names_match(first, text_of("dtmc")) || names_match(first, text_of("mdp")) ||
        names_match(first, text_of("ctmc")))
        return count_words(second, NULL) >= 3;
    return sizes && (words == 2 || words == 3) && count_words(second, NULL) > words;
}

static void read_sizes(Explicit *file) {
    Draft *draft = &file->draft;
    Lines *lines = &draft->lines, before = *lines;
    size_t words = count_words(lines->rest, NULL);
    if (file->part == TRANSITIONS)
        draft->has_choices = words == 3;
    if (words != 2U + (draft->has_choices && file->part != STATE_REWARDS))
        lines_fail(lines, lines->rest, "the numbers of states, of an MDP's choices, and of lines");
    uint32_t nodes = lines_take_index(lines, INT32_MAX, "the number of states");
    if (file->part != TRANSITIONS && nodes != draft->declared_nodes)
        lines_fail(lines, lines_word(&before), "as many states as the transitions have");
    draft->declared_nodes = nodes;
    while (lines->rest.length)
        file->promised = lines_take_index(lines, INT32_MAX, "a count");
}

static inline Outcome read_ends(Draft *draft) {
    Outcome row = {.state = draft_take_node(draft)};
    if (draft->has_choices)
        row.action = lines_take_index(&draft->lines, INT32_MAX, "the number of a choice");
    row.next = draft_take_node(draft);
    return row;
}

static void read_transition(Draft *draft) {
    Outcome row = read_ends(draft);
    row.weight = draft_take_probability(draft);
    Text action = lines_word(&draft->lines);
    if (action.length && draft->has_choices)
        draft_add_word(draft, row.state, row.action, action);
    else if (action.length && !isalpha((unsigned char)action.bytes[0]) && action.bytes[0] != '_')
        lines_fail(&draft->lines, action, "the end of the line, since a DTMC has no choices");
    lines_take_end(&draft->lines);
    draft_add(draft, row);
}

// A state's reward is paid on every step that leaves it.
static void read_reward(Draft *draft, bool of_state) {
    Text line = draft->lines.rest;
    Outcome row = of_state ? (Outcome){.state = draft_take_node(draft)} : read_ends(draft);
    row.reward = lines_take_number(&draft->lines, "a reward");
    lines_take_end(&draft->lines);
    if (!draft_add_reward(draft, row, of_state) && row.reward != 0)
        lines_fail(&draft->lines, line,
                   "the reward of a transition, or a state, that the model lists");
}

// 0="init" 1="goal", and then lines such as "7: 0 1".
static void read_prism_labels(Explicit *file) {
    Draft *draft = &file->draft;
    Lines *lines = &draft->lines;
    while (file->lines == 0 && lines->rest.length) {
        uint32_t index = lines_take_index(lines, INT32_MAX, "a label such as 0=\"init\"");
        Text name = lines_word(lines);
        text_cut(&name, '"');
        map_intern(&file->set_of_index, index, labels_add(&draft->set_names, text_cut(&name, '"')));
    }
    uint32_t node = file->lines == 0 ? NONE : draft_take_node(draft);
    for (lines_skip_mark(lines, ':'); lines->rest.length;) {
        Lines before = *lines;
        uint32_t index = lines_take_index(lines, INT32_MAX, "a label's number");
        uint32_t set = map_find(&file->set_of_index, index);
        if (set == NONE)
            lines_fail(lines, lines_word(&before),
                       "the number of a label that the first line declares");
        draft_add_member(draft, set, node);
    }
}

// The names between #DECLARATION and #END, and then lines such as "7 init goal".
static void read_storm_labels(Explicit *file) {
    Draft *draft = &file->draft;
    uint32_t node = file->declaring ? NONE : draft_take_node(draft);
    for (Text word; (word = lines_word(&draft->lines)).length;) {
        if (file->declaring)
            labels_add(&draft->set_names, word);
        else if (labels_find(&draft->set_names, word) != NONE)
            draft_add_member(draft, labels_find(&draft->set_names, word), node);
        else
            lines_fail(&draft->lines, word, "a label that #DECLARATION lists");
    }
}

static void begin_part(Explicit *file, Part part) {
    bool sized = file->part != LABELS && file->part != SKIPPED && !file->is_storm;
    if (sized && file->lines && file->lines - 1 != file->promised)
        fail("%s: found %zu lines of %s where its sizes announce %zu",
             source_name(file->draft.lines.source), file->lines - 1,
             file->part == TRANSITIONS ? "transitions" : "rewards", file->promised);
    if (file->declaring)
        lines_fail(&file->draft.lines, text_of(""), "#END");
    file->part = part;
    file->lines = 0;
}

static void read_comment(Explicit *file) {
    Text comment = file->draft.lines.rest;
    static const struct {
        const char *heading;
        Part part;
    } sections[] = {{"Labels", LABELS},
                    {"States", SKIPPED},
                    {"State rewards", STATE_REWARDS},
                    {"Transition rewards", TRANSITION_REWARDS}};
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (text_equal(comment, text_of(sections[i].heading))) {
            file->is_whole |= file->part == TRANSITIONS;
            begin_part(file, file->skips_rewards && sections[i].part != LABELS ? SKIPPED
                                                                               : sections[i].part);
        }
    }
    if (text_starts(comment, "Transitions (")) {
        if (file->draft.builder.row_count)
            lines_fail(&file->draft.lines, comment, "one model only");
        text_cut(&comment, '(');
        draft_set_type(&file->draft, text_cut(&comment, ')'));
    } else if (text_starts(comment, "Reward structure")) {
        file->skips_rewards = labels_add(&file->structures, comment) > 0;
    } else if (text_equal(comment, text_of("DECLARATION")) || text_equal(comment, text_of("END"))) {
        file->declaring = comment.bytes[0] == 'D';
    } else {
        draft_take_comment(&file->draft);
    }
}

static void read_line(Explicit *file) {
    Draft *draft = &file->draft;
    if (file->part == SKIPPED)
        return;
    if (file->part == TRANSITIONS && file->lines == 0 &&
        !isdigit((unsigned char)*draft->lines.rest.bytes)) {
        file->is_storm = true;
        draft_set_type(draft, draft->lines.rest);
    } else if (file->part == LABELS) {
        (file->declaring || file->is_storm ? read_storm_labels : read_prism_labels)(file);
    } else if (file->lines == 0 && !file->is_storm) {
        read_sizes(file);
    } else if (file->part == TRANSITIONS) {
        read_transition(draft);
    } else {
        read_reward(draft, file->part == STATE_REWARDS);
    }
    file->lines++;
}

static void read_file(Explicit *file, Source *source, Part part) {
    file->draft.lines.source = source;
    file->part = part;
    file->has_rewards |= part == STATE_REWARDS || part == TRANSITION_REWARDS;
    while (lines_next(&file->draft.lines)) {
        if (lines_skip_mark(&file->draft.lines, '#'))
            read_comment(file);
        else
            read_line(file);
    }
    begin_part(file, SKIPPED);
}

// `endings` are glob patterns, tried in order. Reads the first that fits, plain or gzip.
static void read_beside(Explicit *file, const char *stem, const char *endings, Part part) {
    Buffer literal = {0};
    for (const char *byte = stem; *byte; byte++)
        buffer_append(&literal, *byte == '/' ? text_of("/") : (Text){(char[]){'\\', *byte}, 2});
    bool found = false;
    for (Text rest = text_of(endings); rest.length && !found;) {
        Text ending = text_cut(&rest, ' ');
        char *pattern = string_format("%.*s%.*s{,.gz}", (int)literal.length,
                                      buffer_text(&literal).bytes, SHOWN(ending));
        glob_t matches;
        found = glob(pattern, GLOB_BRACE, NULL, &matches) == 0;
        if (found && matches.gl_pathc > 1)
            fail("both %s and %s may belong to %s.tra; move one away", matches.gl_pathv[0],
                 matches.gl_pathv[1], stem);
        if (found) {
            Source *source = source_open(matches.gl_pathv[0]);
            read_file(file, source, part);
            source_close(source);
        }
        globfree(&matches);
        free(pattern);
    }
    free(literal.bytes);
}

// PRISM numbers the files of several reward structures, but "m1.srew" may be the model m1's.
static void read_all_beside(Explicit *file, const char *stem) {
    read_beside(file, stem, ".lab", LABELS);
    read_beside(file, stem, ".names", SKIPPED);
    read_beside(file, stem, ".srew .rews .state.rew .*.state.rew", STATE_REWARDS);
    read_beside(file, stem, ".trew .rewt .trans.rew .*.trans.rew", TRANSITION_REWARDS);
    char *other_model = string_format("%s1.tra", stem);
    if (!file->is_storm && !file->has_rewards && access(other_model, F_OK) != 0) {
        read_beside(file, stem, "1.srew", STATE_REWARDS);
        read_beside(file, stem, "1.trew", TRANSITION_REWARDS);
    }
    free(other_model);
}

static Model *read_explicit(Source *source, const char *path) {
    Explicit file = {0};
    read_file(&file, source, TRANSITIONS);
    char *stem = path_stem(path, text_of(".tra"));
    if (stem && !file.is_whole)
        read_all_beside(&file, stem);
    if (file.structures.count > 1)
        note("%s: of %u reward structures, only the first is used", source_name(source),
             file.structures.count);
    free(stem);
    map_free(&file.set_of_index);
    labels_free(&file.structures);
    return draft_model(&file.draft, source_name(source));
}

const Format explicit_format = {".tra .pexp", recognises, read_explicit};
