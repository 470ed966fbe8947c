// Command lines: each tool gives a table of its own options, and shares the rest.
#pragma once

#include "base/spec.h"
#include "stream/writer.h"
#include "world/world.h"

// Every value of an option that may be given several times.
typedef struct {
    const char **values;
    size_t count;
} Repeated;

// Set exactly one destination. It keeps what it holds if the option is not given.
typedef struct {
    const char *name;  // without the dashes
    const char *value; // as --help shows it, such as "N"; null for a flag
    const char *help;
    char letter;
    bool *flag;
    const char **text;
    Repeated *repeated;
    double *number;     // from `least` to `most`
    uint64_t *count;    // from `least` to `most`
    size_t *choice;     // its position in `value`, which is such as "ras|ldas"
    double least, most; // a `most` of 0 is no limit
} Option;

// Options that only some tools share. All take -o, -z, --threads, --seed, --quiet, --help and
// --version.
enum {
    TAKES_WORLD = 1, // --map, --sequence, --missing, --from and --start
    TAKES_EACH_START = 2,
};

typedef struct {
    const char *name;
    const char *operands; // such as "[WORLD...]"
    const char *summary;
    const char *kinds; // for --emit, such as "policy|q|summary"; the first is the default
    unsigned takes;
    const Option *options;              // ending in {0}; may be null
    const Catalogue *const *catalogues; // for --help to list, ending in null; may be null
} Command;

typedef struct {
    const char *const *operands;
    size_t operand_count;
    size_t emit; // a position in `kinds`
    uint64_t seed;
    bool each_start;
    WorldOptions world;
    const char *output;
    bool compress;
} Arguments;

// Also sets up messages, threads and the progress display. Exits for --help and --version.
Arguments cli_parse(const Command *command, int argc, char **argv);

// Open it before long work, so that a bad -o is refused at once.
Writer *cli_output(const Arguments *arguments);

// The world that the operands name. Set the tool's part of `arguments->world` first.
World cli_world(const Arguments *arguments);
