#include "summary/groups.h"

#include "base/error.h"

enum { LOOK_AHEAD = 16 };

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

static uint64_t pair_key(uint32_t parent, uint32_t label) {
    return (uint64_t)parent << 32 | label;
}

static void add_labels(Labels *labels, const LabelKey *key, size_t stride, size_t count,
                       uint32_t *ids) {
    for (size_t i = 0; i < count; i++, key = (const void *)((const char *)key + stride)) {
        labels_expect(labels, key, stride, count - i);
        ids[i] = labels_add_key(labels, *key);
    }
}

// Replaces each row's group in the level before by its group in this one.
static void refine(GroupLevel *level, const uint32_t *labels, size_t count, uint32_t *found) {
    for (size_t i = 0; i < count; i++) {
        if (level->ids.count > SMALL_MAP && i + LOOK_AHEAD < count)
            map_prefetch(&level->ids, pair_key(found[i + LOOK_AHEAD], labels[i + LOOK_AHEAD]));
        uint32_t parent = found[i], fresh = level->ids.count;
        if (fresh == INT32_MAX)
            fail("there are more than %d groups", INT32_MAX);
        found[i] = map_intern(&level->ids, pair_key(parent, labels[i]), fresh);
        if (found[i] == fresh) {
            RESERVE(level->groups, level->capacity, (size_t)fresh + 1);
            level->groups[fresh].parent = parent;
            level->groups[fresh].label = labels[i];
        }
    }
}

void groups_add(Groups *groups, const LabelKey *keys, size_t stride, size_t count,
                uint32_t *found) {
    if (groups->depth == 0) {
        memset(found, 0, count * sizeof *found);
        return;
    }
    add_labels(&groups->levels[0].labels, keys, stride, count, found);
    uint32_t *labels = NEW(uint32_t, groups->depth > 1 ? count : 0);
    for (size_t i = 1; i < groups->depth; i++) {
        add_labels(&groups->levels[i].labels, keys + i, stride, count, labels);
        refine(&groups->levels[i], labels, count, found);
    }
    free(labels);
}

uint32_t groups_find(const Groups *groups, const LabelKey *keys) {
    uint32_t group = groups->depth ? labels_find_key(&groups->levels[0].labels, keys[0]) : 0;
    for (size_t i = 1; i < groups->depth; i++) {
        const GroupLevel *level = &groups->levels[i];
        group = map_find(&level->ids, pair_key(group, labels_find_key(&level->labels, keys[i])));
    }
    return group;
}

Text groups_label(const Groups *groups, uint32_t group, size_t column) {
    for (size_t i = groups->depth - 1; i > column; i--)
        group = groups->levels[i].groups[group].parent;
    const GroupLevel *level = &groups->levels[column];
    return labels_text(&level->labels, column ? level->groups[group].label : group);
}
