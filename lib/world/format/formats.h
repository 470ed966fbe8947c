// Files that hold a finite world and are not CSV. wander-formats(5) describes them.
#pragma once

#include "stream/source.h"
#include "world/model.h"

// How much of a file's start is enough to recognise it by.
enum { AHEAD_BYTES = 4096 };

typedef struct {
    const char *endings; // of a file's name, such as ".a .b", for content that is not recognised
    bool (*recognises)(Source *source); // consumes nothing
    Model *(*read)(Source *source, const char *path);
} Format;

// Returns null, having consumed nothing, if `source` is in none of them. `path` is the one that
// it was opened with, and the caller closes it either way.
Model *format_read(Source *source, const char *path);

// What precedes `ending`, or `ending` and ".gz"; or null if the path has neither. The caller frees
// it.
char *path_stem(const char *path, Text ending);
