// Files that hold a finite world and are not CSV. wander-formats(5) describes them.
#pragma once

#include "stream/source.h"
#include "world/model.h"

// Returns null, having consumed nothing, if `source` is in none of them. `path` is the one that
// it was opened with, and the caller closes it either way.
Model *format_read(Source *source, const char *path);
