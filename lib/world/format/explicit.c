// Explicit model files: PRISM's and Storm's .tra with the files beside it, and PRISM's .pexp, which
// holds them all as sections. PRISM begins each with its sizes, and Storm does not.
#include "world/format/checker.h"

#include "base/number.h"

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

bool explicit_recognises(Source *source) {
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
    size_t words = count_words(draft->line, NULL);
    if (file->part == TRANSITIONS)
        draft->has_choices = words == 3;
    if (words != 2U + (draft->has_choices && file->part != STATE_REWARDS))
        draft_fail(draft, draft->line, "the numbers of states, of an MDP's choices, and of lines");
    Text word = text_word(&draft->line);
    uint32_t nodes = draft_index(draft, word, "the number of states");
    if (file->part != TRANSITIONS && nodes != draft->declared_nodes)
        draft_fail(draft, word, "as many states as the transitions have");
    draft->declared_nodes = nodes;
    while ((word = text_word(&draft->line)).length)
        file->promised = draft_index(draft, word, "a count");
}

static Transition read_ends(Draft *draft) {
    Transition row = {.node = draft_node(draft, text_word(&draft->line))};
    if (draft->has_choices)
        row.choice = draft_index(draft, text_word(&draft->line), "the number of a choice");
    row.next = draft_node(draft, text_word(&draft->line));
    return row;
}

static void read_transition(Draft *draft) {
    Transition row = read_ends(draft);
    row.probability = draft_probability(draft, text_word(&draft->line));
    Text action = text_word(&draft->line);
    if (action.length && !draft->has_choices && !isalpha((unsigned char)action.bytes[0]) &&
        action.bytes[0] != '_')
        draft_fail(draft, action, "the end of the line, since a DTMC has no choices");
    row.action = action.length ? labels_add(&draft->action_words, action) : NONE;
    draft_end_line(draft);
    draft_add(draft, row);
}

static size_t first_row_from(const Draft *draft, Transition least) {
    size_t low = 0, high = draft->row_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_transitions(&draft->rows[middle], &least) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// A state's reward is paid on every step that leaves it.
static void read_reward(Draft *draft, bool of_state) {
    Text line = draft->line;
    Transition key = of_state ? (Transition){.node = draft_node(draft, text_word(&draft->line))}
                              : read_ends(draft);
    double reward = draft_number(draft, text_word(&draft->line), "a reward");
    draft_end_line(draft);
    size_t first = first_row_from(draft, key), at = first;
    for (; at < draft->row_count; at++) {
        if (of_state ? draft->rows[at].node != key.node
                     : compare_transitions(&draft->rows[at], &key))
            break;
        draft->rows[at].reward += reward;
    }
    if (at == first && reward != 0)
        draft_fail(draft, line, "the reward of a transition, or a state, that the model lists");
}

// 0="init" 1="goal", and then lines such as "7: 0 1".
static void read_prism_labels(Explicit *file) {
    Draft *draft = &file->draft;
    if (file->lines == 0) {
        for (Text word; (word = text_word(&draft->line)).length;) {
            uint32_t index = draft_index(draft, text_cut(&word, '='), "a label such as 0=\"init\"");
            text_cut(&word, '"');
            map_intern(&file->set_of_index, index,
                       labels_add(&draft->set_names, text_cut(&word, '"')));
        }
        return;
    }
    uint32_t node = draft_node(draft, text_trim(text_cut(&draft->line, ':')));
    for (Text word; (word = text_word(&draft->line)).length;) {
        uint32_t set = map_find(&file->set_of_index, draft_index(draft, word, "a label's number"));
        if (set == NONE)
            draft_fail(draft, word, "the number of a label that the first line declares");
        draft_add_member(draft, set, node);
    }
}

// The names between #DECLARATION and #END, and then lines such as "7 init goal".
static void read_storm_labels(Explicit *file) {
    Draft *draft = &file->draft;
    uint32_t node = file->declaring ? NONE : draft_node(draft, text_word(&draft->line));
    for (Text word; (word = text_word(&draft->line)).length;) {
        if (file->declaring)
            labels_add(&draft->set_names, word);
        else if (labels_find(&draft->set_names, word) != NONE)
            draft_add_member(draft, labels_find(&draft->set_names, word), node);
        else
            draft_fail(draft, word, "a label that #DECLARATION lists");
    }
}

static void begin_part(Explicit *file, Part part) {
    bool sized = file->part != LABELS && file->part != SKIPPED && !file->is_storm;
    if (sized && file->lines && file->lines - 1 != file->promised)
        fail("%s: found %zu lines of %s where its sizes announce %zu",
             source_name(file->draft.source), file->lines - 1,
             file->part == TRANSITIONS ? "transitions" : "rewards", file->promised);
    if (file->declaring)
        draft_fail(&file->draft, text_of(""), "#END");
    if (file->part == TRANSITIONS)
        draft_sort(&file->draft);
    file->part = part;
    file->lines = 0;
}

static void read_comment(Explicit *file, Text comment) {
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
        if (file->draft.row_count)
            draft_fail(&file->draft, comment, "one model only");
        text_cut(&comment, '(');
        draft_model_type(&file->draft, text_cut(&comment, ')'));
    } else if (text_starts(comment, "Reward structure")) {
        file->skips_rewards = labels_add(&file->structures, comment) > 0;
    } else if (text_equal(comment, text_of("DECLARATION")) || text_equal(comment, text_of("END"))) {
        file->declaring = comment.bytes[0] == 'D';
    } else {
        draft_comment(&file->draft, comment);
    }
}

static void read_line(Explicit *file) {
    Draft *draft = &file->draft;
    if (file->part == SKIPPED)
        return;
    if (file->part == TRANSITIONS && file->lines == 0 &&
        !isdigit((unsigned char)*draft->line.bytes)) {
        file->is_storm = true;
        draft_model_type(draft, draft->line);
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
    file->draft.source = source;
    file->part = part;
    file->has_rewards |= part == STATE_REWARDS || part == TRANSITION_REWARDS;
    while (draft_next_line(&file->draft)) {
        if (file->draft.line.bytes[0] == '#')
            read_comment(file, text_trim(text_from(file->draft.line, 1)));
        else
            read_line(file);
    }
    begin_part(file, SKIPPED);
}

char *explicit_stem(const char *path) {
    Text stem = text_of(path);
    stem.length -= text_ends(stem, ".gz") ? 3 : 0;
    return text_ends(stem, ".tra") ? text_copy((Text){stem.bytes, stem.length - 4}) : NULL;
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

Model *explicit_read(Source *source, const char *path) {
    Explicit file = {0};
    read_file(&file, source, TRANSITIONS);
    char *stem = explicit_stem(path);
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
