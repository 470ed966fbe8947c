// Where output bytes go: standard output, or a file that appears whole or not at all.
#pragma once

#include "base/text.h"

typedef struct {
    const char *name;
    int descriptor;
    char *draft, *destination; // null unless a regular file is being written
} Sink;

// A null `path` or "-" is standard output. Up to MOST_SINKS files may be open at once.
enum { MOST_SINKS = 8 };
Sink sink_open(const char *path);
void sink_write(const Sink *sink, Text bytes);
void sink_close(Sink *sink);
