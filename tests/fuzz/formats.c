// Matrices, mazes, walls, and the files of PRISM and Storm.
#include "harness.h"

static void one_file(Text input) {
    load_world(save("./world", input), &(WorldOptions){0});
}

// Form feeds part the files.
static void explicit_files(Text input) {
    static const char *const names[] = {"m.tra", "m.lab", "m.srew", "m.trew", "m.names"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        save(names[i], text_cut(&input, '\f'));
    load_world(names[0], &(WorldOptions){0});
}

static void walls(Text input) {
    save("walls", input);
    load_world("walls:file=walls", &(WorldOptions){.takes_simulators = true});
}

const Subject subjects[] = {{'o', one_file}, {'e', explicit_files}, {'w', walls}, {0}};
