// A world that can only be stepped: a continuous built-in, or the user's own program.
#pragma once

#include "base/random.h"
#include "world/world.h"

typedef enum { SPACE_LABELS, SPACE_BOX, SPACE_BITS } SpaceKind;

// What states or actions can be. Every value is `width` doubles: a label's number, a box's
// coordinates, or bits as 0 and 1.
typedef struct {
    SpaceKind kind;
    size_t width;       // 1 for labels
    Labels names;       // the labels; or else the coordinates, such as "x" for state.x
    double *low, *high; // per coordinate, and null for labels. A state's may be infinite.
    double reach;       // in a box of states, the longest move along an axis; 0 if not known
} Space;

// Trials run side by side, one to a lane, so that a built-in can step them in vector registers.
enum { MOST_LANES = 32 };

// The lanes of one thread. Vectors are indexed [lane * width + i].
typedef struct {
    const Simulator *simulator;
    size_t count;
    double *action;   // the caller fills it before a step
    double *state;    // a step exchanges these two pointers, so read them afresh
    double *previous; // the state that the last step left
    double reward[MOST_LANES];
    uint32_t region[MOST_LANES]; // of `state`, or NONE; a labelled state is its own region
    uint32_t done, truncated;    // a bit for each lane; never both
    Random noise[MOST_LANES];
    uint32_t seeded; // a bit for each lane whose noise is new at this reset
    void *private;   // the simulator's own
} Lanes;

struct Simulator {
    char *name; // for messages
    Space states, actions;

    // What --target and --cover mean; none if the world has neither regions nor labelled states.
    Labels regions;

    // Sets the flag of each region that can be reached from `start`, which is as for lanes_reset.
    // Null if that is not known.
    void (*mark_reachable)(const Simulator *simulator, const double *start, bool *regions);

    // If states and actions are both labels: a model in which every state has every action, so
    // pair = state * action count + action, and no pair has outcomes. Otherwise null.
    Model *shape;

    bool can_end;     // whether an episode may ever be done or truncated
    bool takes_start; // whether lanes_reset may be given a start
    bool processes;   // each lane is a process, so open one lane for each thread

    // Called through the functions below. `open`, `close` and `release` may be null.
    void *world;
    void (*open)(Lanes *lanes);
    void (*reset)(Lanes *lanes, size_t lane, const double *start);
    void (*step)(Lanes *lanes, uint32_t live);
    void (*close)(Lanes *lanes);
    void (*release)(void *world);
};

Simulator *exec_simulator(const char *command);
void simulator_free(Simulator *simulator);

// On any thread. Keep lanes open from trial to trial: opening one may start a process.
Lanes *lanes_open(const Simulator *simulator, size_t count);
void lanes_close(Lanes *lanes);

// Begins a trial, which depends on `seed` and its actions alone. A null `start` leaves that to
// the world; one that the world cannot be in is a failure. Sets the lane's state and region.
void lanes_reset(Lanes *lanes, size_t lane, uint64_t seed, const double *start);

// The same for the trial's later episodes, without the cost of seeding a process again.
void lanes_restart(Lanes *lanes, size_t lane, const double *start);

// Steps the lanes whose bits are set in `live`. Any other lane must be reset before its next step,
// and so must one that is done or truncated.
static inline void lanes_step(Lanes *lanes, uint32_t live) {
    double *spare = lanes->previous;
    lanes->previous = lanes->state;
    lanes->state = spare;
    lanes->done = lanes->truncated = 0;
    lanes->simulator->step(lanes, live);
}

// Removes the lowest lane from a set that is not empty, and returns it.
static inline size_t take_lane(uint32_t *set) {
    size_t lane = (size_t)__builtin_ctz(*set);
    *set &= *set - 1;
    return lane;
}

// How many groups of `size` lanes it takes to reach the highest lane of a set.
static inline size_t lanes_spanned(uint32_t set, size_t size) {
    return set ? (size_t)(31 - __builtin_clz(set)) / size + 1 : 0;
}

// For a simulator's maker. `names` is a list such as "x,y". The bounds are copied.
Space space_of_labels(const char *names);
Space space_of_box(const char *names, const double *low, const double *high);
