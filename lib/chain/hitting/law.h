// The chance and the moments of T, the steps until a walk hits.
#pragma once

#include "chain/hitting/walk.h"
#include "chain/wide.h"

// From one entry. What can happen is decided from the graph, not from rounded numbers.
typedef struct {
    Wide hit, unknown;
    Wide mean, variance; // given a hit; NaN if there can be none
    bool can_miss, can_be_unknown;
    double latest; // the last step at which it can hit; infinite if there is no last

    // Only if asked for.
    Wide reward;
    double uncovered;
} Outlook;

typedef struct {
    Outlook *from; // each entry
    double *hit;   // from each node
} Law;

Law law_of(const Walk *walk, bool with_reward_and_uncovered);
void law_free(Law *law);

static inline bool is_certain(const Outlook *outlook) {
    return !outlook->can_miss && !outlook->can_be_unknown;
}

// A guess, seldom much too low, at the step by which only this share of the hits are still to come.
double steps_until(const Outlook *outlook, double share);

// To 14 digits, which hides the rounding of a solve; in any range, and empty for NaN.
// `out` needs NUMBER_ROOM bytes. Returns it, terminated.
char *format_result(Wide value, char *out);
