// A weighted mean of neighbours stands for their centre, not for the point that they were found
// for. Iterated, that error drags every state towards the dense part of the log.
#pragma once

#include "fit/regressor/quad.h"

#include <stddef.h>

// Shifts the shares, which stay at least 0 and sum to 1, so as to move their centre towards the
// origin. Each array over neighbours takes `quads`, and is padded with zeros. `offsets` is
// [input * quads + i], within 1 of the origin; it is overwritten.
void tilt_shares(Quad *shares, Quad *offsets, size_t quads, size_t dimension, size_t rounds);
