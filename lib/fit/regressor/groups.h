// Examples that share a stored value: a leaf's, a cell's or a point's.
#pragma once

#include "fit/regressor/regressor.h"

// Turns each example's group into a list of members for group_means, in place. No group is empty.
void group_members(uint32_t *group_of, size_t count, size_t group_count);

// Gives each group the weighted mean of its examples' targets.
void group_means(const Examples *examples, const uint32_t *members, float *means);
