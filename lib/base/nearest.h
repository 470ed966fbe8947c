// The names nearest to a mistyped one, for messages.
#pragma once

#include "base/text.h"

enum { NEAREST_KEPT = 3 };

// Start one as {.typed = ...}. The names offered to it must outlive it.
typedef struct {
    Text typed;
    size_t count;
    struct {
        Text name;
        size_t distance;
    } best[NEAREST_KEPT];
    char hint[320];
} Nearest;

void nearest_offer(Nearest *nearest, Text name);

// Such as " (nearest: 'mild', 'mid')", to end a message; empty if nothing was offered.
const char *nearest_hint(Nearest *nearest);

// Insertions, deletions, changes and swaps of neighbours, ignoring case, over the first 64 bytes.
size_t edit_distance(Text a, Text b);
