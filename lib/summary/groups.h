// Rows grouped by the text of some columns, and numbered in order of first appearance.
#pragma once

#include "base/labels.h"

// Groups of the first k + 1 columns: each is one of the first k, with a label of this column.
typedef struct {
    Labels labels;
    Map ids;
    struct {
        uint32_t parent, label;
    } * groups;
    size_t capacity;
} GroupLevel;

typedef struct {
    GroupLevel *levels;
    size_t depth; // without columns, there is one group
} Groups;

Groups groups_new(size_t depth);
void groups_free(Groups *groups);
uint32_t groups_count(const Groups *groups);

// From a group of the first column to one of them all.
uint32_t groups_refine(Groups *groups, uint32_t group, const LabelKey *keys);

// Each takes a key for every column.
static inline uint32_t groups_add(Groups *groups, const LabelKey *keys) {
    uint32_t group = groups->depth ? labels_add_key(&groups->levels[0].labels, keys[0]) : 0;
    return groups->depth > 1 ? groups_refine(groups, group, keys) : group;
}

uint32_t groups_find(const Groups *groups, const LabelKey *keys); // NONE if absent

Text groups_label(const Groups *groups, uint32_t group, size_t column);
