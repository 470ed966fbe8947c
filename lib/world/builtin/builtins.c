// Every built-in world. To add one, define its Builtin in a file of its own and name it here.
#include "world/world.h"

#define EACH_WORLD(X)                                                                              \
    X(gridworld_world)                                                                             \
    X(grid_world)                                                                                  \
    X(maze_world)                                                                                  \
    X(lock_world)                                                                                  \
    X(twostate_world)                                                                              \
    X(riverswim_world)                                                                             \
    X(sixarms_world)                                                                               \
    X(gridworld_continuous_world)                                                                  \
    X(walls_world)                                                                                 \
    X(car_on_hill_world)                                                                           \
    X(pole_world)

#define DECLARED(world) extern const Builtin world;
#define LISTED(world) &(world).variant,

EACH_WORLD(DECLARED)
static const Variant *const worlds[] = {EACH_WORLD(LISTED) NULL};
const Catalogue builtin_worlds = {"built-in world", worlds};
