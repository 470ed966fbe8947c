// The list has the examples group by group, and marks all but the last of each.
#include "fit/regressor/groups.h"

#define MORE_FOLLOW (1U << 31)

void group_members(uint32_t *group_of, size_t count, size_t group_count) {
    uint32_t *members = NEW(uint32_t, count), *next = NEW(uint32_t, group_count + 1);
    for (size_t i = 0; i < count; i++)
        next[group_of[i] + 1]++;
    for (size_t group = 1; group < group_count; group++)
        next[group] += next[group - 1];
    for (uint32_t i = 0; i < count; i++)
        members[next[group_of[i]]++] = i | MORE_FOLLOW;
    for (size_t group = 0; group < group_count; group++)
        members[next[group] - 1] &= ~MORE_FOLLOW;
    memcpy(group_of, members, count * sizeof *members);
    free(members);
    free(next);
}

void group_means(const Examples *examples, const uint32_t *members, float *means) {
    const float *targets = examples->targets, *weights = examples->weights;
    for (const uint32_t *end = members + examples->count; members < end; means++) {
        if (!(*members & MORE_FOLLOW)) {
            *means = targets[*members++];
            continue;
        }
        double sum = 0, weight = 0;
        do {
            uint32_t i = *members & ~MORE_FOLLOW;
            sum += (double)weights[i] * targets[i];
            weight += weights[i];
        } while (*members++ & MORE_FOLLOW);
        *means = (float)(sum / weight);
    }
}
