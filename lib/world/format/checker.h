// What the files of the model checkers PRISM and Storm have in common: numbered states (here
// "nodes"), numbered choices, labels that name sets of nodes, and lines of words.
#pragma once

#include "base/error.h"
#include "stream/source.h"
#include "world/model.h"

typedef struct {
    uint32_t node, choice, next;
    uint32_t action; // among `action_words`, or NONE
    double probability, reward;
} Transition;

// What a comment of ours says of a node: the checkers keep neither names nor start weights.
typedef struct {
    uint32_t node, name; // among `names`
    double start;
} NodeNote;

// A model being read. Start one zeroed but for `source`.
typedef struct {
    Source *source; // the file being read
    Text line;      // what is left of its current line
    bool has_choices;
    uint32_t declared_nodes; // 0 if the file does not say
    int finest_digit;

    Transition *rows;
    size_t row_count, row_capacity;
    Labels action_words, set_names;
    Membership *members; // whose states are nodes
    size_t member_count, member_capacity;

    Labels names;
    NodeNote *notes;
    size_t note_count, note_capacity;
    Map action_names; // from a word to a name
} Draft;

// Moves to the next line that is not blank. Returns false at the end of the file.
bool draft_next_line(Draft *draft);
_Noreturn void draft_fail(const Draft *draft, Text found, const char *expected);

// Each reads a word, or fails.
uint32_t draft_index(const Draft *draft, Text word, const char *expected);
uint32_t draft_node(const Draft *draft, Text word);
double draft_number(const Draft *draft, Text word, const char *expected);
double draft_probability(Draft *draft, Text word);
void draft_model_type(Draft *draft, Text word);
void draft_end_line(Draft *draft);

void draft_add(Draft *draft, Transition row);
void draft_add_member(Draft *draft, uint32_t set, uint32_t node);

// Takes in "state 3 is NAME [starting WEIGHT]" and "action WORD is NAME", and ignores the rest.
void draft_comment(Draft *draft, Text comment);

// Orders the rows by node, choice and next node.
int compare_transitions(const void *a, const void *b);
void draft_sort(Draft *draft);

// Uses the draft up.
Model *draft_model(Draft *draft, const char *name);

// The formats. Each is recognised by this much of its start.
enum { AHEAD_BYTES = 4096 };
bool explicit_recognises(Source *source);
Model *explicit_read(Source *source, const char *path);
bool drn_recognises(Source *source);
Model *drn_read(Source *source, const char *path);

// The path without its ".tra" or ".tra.gz", or null if it has neither. The caller frees it.
char *explicit_stem(const char *path);
