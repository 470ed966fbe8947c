// A model being read from the files of the model checkers PRISM and Storm. They have numbered
// states (here "nodes"), numbered choices, and labels that name sets of nodes.
#pragma once

#include "world/builder.h"
#include "world/format/lines.h"

// The action that a file gives a choice.
typedef struct {
    uint32_t node, choice, word; // among `action_words`
} ChoiceWord;

// What a comment of ours says of a node: the checkers keep neither names nor start weights.
typedef struct {
    uint32_t node, state;
    double start;
} NodeNote;

// Start one zeroed but for the source of its lines.
typedef struct {
    Lines lines;
    bool has_choices;
    uint32_t declared_nodes; // 0 if the file does not say

    Builder builder; // whose rows hold nodes for states and choices for actions, until the end
    bool is_unsorted;
    size_t sought; // the row that the last reward went to
    Labels action_words;
    ChoiceWord *words;
    size_t word_count, word_capacity;

    Labels set_names;
    Membership *members; // whose states are nodes
    size_t member_count, member_capacity;

    NodeNote *notes;
    size_t note_count, note_capacity;
    Labels action_names;
    Map name_of_word;
} Draft;

// Each takes a word of the current line, or fails.
uint32_t draft_take_node(Draft *draft);
double draft_take_probability(Draft *draft);

// The rest of the line is a comment. Takes in "state 3 is NAME [starting WEIGHT]" and
// "action WORD is NAME", and ignores any other.
void draft_take_comment(Draft *draft);

void draft_set_type(Draft *draft, Text type);
void draft_add(Draft *draft, Outcome row);
void draft_add_word(Draft *draft, uint32_t node, uint32_t choice, Text word);
void draft_add_member(Draft *draft, uint32_t set, uint32_t node);

// Adds to the rewards of the rows like `row`, or with `of_node` to all those of its node. Returns
// whether there are any.
bool draft_add_reward(Draft *draft, Outcome row, bool of_node);

// Uses the draft up.
Model *draft_model(Draft *draft, const char *name);
