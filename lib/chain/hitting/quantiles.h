// Quantiles of T: the least k with P(T <= k) >= p.
#pragma once

#include "chain/hitting/law.h"
#include "stream/number_list.h"

// Returns [entry * levels.count + i] for level i: infinite if no k will do, and NaN if it depends
// on unknown mass. The caller frees them. One that is out of reach is a failure; `allowed_steps`,
// if not 0, is how far the user has asked stepping to go however long it takes.
double *quantiles_of(const Walk *walk, const Law *law, NumberList levels, double allowed_steps);
