// What the libFuzzer targets share. The first byte of an input chooses a parser, and the rest is
// what it reads. A parser may refuse its input; it may not crash, hang, or leak when it succeeds.
#pragma once

#include "base/error.h"
#include "world/world.h"

typedef struct {
    char letter;
    void (*parse)(Text input);
} Subject;

// Each target defines these, ending in {0}.
extern const Subject subjects[];

// Writes a file in the working folder, which is a temporary one. Returns `name`.
const char *save(const char *name, Text content);

// Stops the fuzzer, whereas fail() only refuses the input.
#define REQUIRE(condition) ((condition) ? (void)0 : violated(#condition, __FILE__, __LINE__))
_Noreturn void violated(const char *what, const char *file, int line);

// Loads a file as the tools do. A model must be well formed, and its exports must read back.
void load_world(const char *path, const WorldOptions *options);
