#include "base/nearest.h"

#include <ctype.h>
#include <stdio.h>

enum { COMPARED = 64 };

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

size_t edit_distance(Text a, Text b) {
    size_t rows = MIN(a.length, COMPARED), columns = MIN(b.length, COMPARED);
    unsigned char cost[COMPARED + 1][COMPARED + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (unsigned char)(i + j);
                continue;
            }
            int best = cost[i - 1][j - 1] + !same_letter(a.bytes[i - 1], b.bytes[j - 1]);
            best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a.bytes[i - 1], b.bytes[j - 2]) &&
                same_letter(a.bytes[i - 2], b.bytes[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[rows][columns];
}

void nearest_offer(Nearest *nearest, Text name) {
    size_t distance = edit_distance(nearest->typed, name), at = nearest->count;
    for (; at > 0 && nearest->best[at - 1].distance > distance; at--)
        if (at < NEAREST_KEPT)
            nearest->best[at] = nearest->best[at - 1];
    if (at == NEAREST_KEPT)
        return;
    nearest->best[at].name = name;
    nearest->best[at].distance = distance;
    nearest->count = MIN(nearest->count + 1, NEAREST_KEPT);
}

const char *nearest_hint(Nearest *nearest) {
    size_t length = 0, count = nearest->count;
    while (count > 1 && nearest->best[count - 1].distance > nearest->best[0].distance + 1)
        count--;
    nearest->hint[0] = '\0';
    for (size_t i = 0; i < count; i++)
        length += snprintf(nearest->hint + length, sizeof nearest->hint - length, "%s'%.*s'%s",
                           i ? ", " : " (nearest: ", SHOWN(nearest->best[i].name),
                           i + 1 == count ? ")" : "");
    return nearest->hint;
}
