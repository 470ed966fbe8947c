// A finite world as flat arrays, whether it was built in, read as a model or implied by a log.
// States own runs of pairs (a state with one of its actions), and pairs own runs of outcomes.
#pragma once

#include "base/labels.h"

// What a log adds to the model that it implies. Every pointer is null for a known model.
typedef struct {
    double *pair_count;    // times each pair was seen
    double *outcome_count; // times each outcome was seen
    double *start_count;   // episodes begun in each state; null if the log is unordered
    double *reward_spread; // per outcome, squared deviations from its mean reward, summed
    double episodes;       // begun
    double censored;       // of those, how many stop without an ending

    // The same log dealt into folds, by episode, and by blocks within a long episode.
    // Entry [i * folds + k] is fold k's part of outcome or state i.
    size_t folds;
    double *fold_count, *fold_reward_sum, *fold_start_count;
} Evidence;

typedef struct {
    uint32_t set, state;
} Membership;

typedef struct {
    char *name;     // for messages
    Labels states;  // numbered as in the arrays
    Labels actions; // none in a Markov chain, whose states have one pair at most

    uint32_t state_count, pair_count, outcome_count;
    uint32_t *first_pair;    // state_count + 1
    uint32_t *pair_action;   // rising within a state; 0 in a Markov chain
    uint32_t *first_outcome; // pair_count + 1

    // Outcomes of a pair are distinct, and in rising order of `next`.
    uint32_t *next;
    double *probability; // above 0, and summing to 1 over a pair but for rounding
    double *reward;
    bool *done; // no value follows; set on every outcome that enters an ending

    // A state without pairs is an ending, or else unknown: a log entered it and saw no more.
    bool *unknown;

    // Sums to 1. Null if a log is unordered and the user named no start: use model_start.
    double *start;

    Evidence log;

    // Named sets of states, from a model checker's labels. A set's name may stand for its states.
    Labels set_names;
    Membership *members;
    size_t member_count;
} Model;

static inline bool model_is_log(const Model *model) {
    return model->log.pair_count != NULL;
}

static inline uint32_t model_action_count(const Model *model, uint32_t state) {
    return model->first_pair[state + 1] - model->first_pair[state];
}

// Empty in a Markov chain. An empty state label is the unnamed ending of a log.
static inline Text model_action_label(const Model *model, uint32_t pair) {
    return model->actions.count ? labels_text(&model->actions, model->pair_action[pair])
                                : text_of("");
}

// The start distribution, or a failure that asks for --from or --start.
const double *model_start(const Model *model);

// The state that a user named in `option`, or a failure that gives the nearest names.
uint32_t model_state(const Model *model, Text label, const char *option);

// NONE if the state lacks that action.
uint32_t model_find_pair(const Model *model, uint32_t state, uint32_t action);

// A flag for each state in an option's list. The caller frees them.
bool *model_state_set(const Model *model, const char *list, const char *option);

void model_free(Model *model);
