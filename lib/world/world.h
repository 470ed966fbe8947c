// A WORLD argument: a file in any format, a built-in, or the user's simulator.
#pragma once

#include "base/spec.h"
#include "stream/reader.h"
#include "world/model.h"
#include "world/table/samples.h"

typedef struct Simulator Simulator;

typedef enum { MISSING_REFUSED, MISSING_GAP, MISSING_LABEL } MissingRule;

typedef struct {
    // From the user.
    const char *map; // such as "state=rain,episode=PTNUM"; or null
    bool sequence;
    MissingRule missing;
    const char *from, *start; // a state, or a file; null leaves the world's own start

    // From the tool.
    bool pool_rewards;  // a log's rows that differ only in reward become one, with their mean
    size_t folds;       // deal a log into this many; needs pool_rewards
    bool needs_rewards; // so a log is refused if none of its rewards belongs to a move
    bool takes_samples; // numeric states of several columns stay vectors, not joined labels
    bool keeps_loops;   // a matrix's absorbing state holds the walk, and does not end its episode
    bool takes_simulators; // continuous built-ins and exec:
} WorldOptions;

// Exactly one is not null. A model has --from or --start applied; the others leave them to the
// tool.
typedef struct {
    Model *model;
    Samples *samples;
    Simulator *simulator;
} World;

// No argument means standard input. Several must all be tables.
World world_load(const char *const *arguments, size_t count, const WorldOptions *options);
void world_free(World *world);

// A built-in world, which makes a model or a simulator.
typedef struct {
    Variant variant;
    Model *(*model)(Spec spec);
    Simulator *(*simulator)(Spec spec);
} Builtin;

extern const Catalogue builtin_worlds;
