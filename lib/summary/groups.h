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

// Each takes a key for every column. The first finds the groups of rows whose keys are `stride`
// bytes apart.
void groups_add(Groups *groups, const LabelKey *keys, size_t stride, size_t count, uint32_t *found);
uint32_t groups_find(const Groups *groups, const LabelKey *keys); // NONE if absent

Text groups_label(const Groups *groups, uint32_t group, size_t column);
