#include "summary/groups.h"

#include "base/error.h"

Groups groups_new(size_t depth) {
    return (Groups){NEW(GroupLevel, depth), depth};
}

void groups_free(Groups *groups) {
    for (GroupLevel *level = groups->levels; level < groups->levels + groups->depth; level++) {
        labels_free(&level->labels);
        map_free(&level->ids);
        free(level->groups);
    }
    free(groups->levels);
}

uint32_t groups_count(const Groups *groups) {
    if (groups->depth <= 1)
        return groups->depth ? groups->levels[0].labels.count : 1;
    return groups->levels[groups->depth - 1].ids.count;
}

uint32_t groups_refine(Groups *groups, uint32_t group, const LabelKey *keys) {
    for (size_t i = 1; i < groups->depth; i++) {
        GroupLevel *level = &groups->levels[i];
        uint32_t parent = group, label = labels_add_key(&level->labels, keys[i]);
        uint32_t fresh = level->ids.count;
        if (fresh == INT32_MAX)
            fail("there are more than %d groups", INT32_MAX);
        group = map_intern(&level->ids, (uint64_t)parent << 32 | label, fresh);
        if (group == fresh) {
            RESERVE(level->groups, level->capacity, (size_t)fresh + 1);
            level->groups[group].parent = parent;
            level->groups[group].label = label;
        }
    }
    return group;
}

uint32_t groups_find(const Groups *groups, const LabelKey *keys) {
    uint32_t group = groups->depth ? labels_find_key(&groups->levels[0].labels, keys[0]) : 0;
    for (size_t i = 1; i < groups->depth; i++) {
        const GroupLevel *level = &groups->levels[i];
        group =
            map_find(&level->ids, (uint64_t)group << 32 | labels_find_key(&level->labels, keys[i]));
    }
    return group;
}

Text groups_label(const Groups *groups, uint32_t group, size_t column) {
    for (size_t i = groups->depth - 1; i > column; i--)
        group = groups->levels[i].groups[group].parent;
    const GroupLevel *level = &groups->levels[column];
    return labels_text(&level->labels, column ? level->groups[group].label : group);
}
