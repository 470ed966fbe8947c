// Small built-in worlds that are known to be hard to explore.
#include "base/random.h"
#include "world/builder.h"
#include "world/world.h"

static Builder numbered(uint32_t first_label, size_t states, size_t actions) {
    return (Builder){.states = labels_numbered(first_label, states),
                     .actions = labels_numbered(first_label, actions)};
}

static void move(Builder *builder, uint32_t state, uint32_t action, uint32_t next, double chance,
                 double reward) {
    builder_add(builder, (Outcome){state, action, next, false, reward, chance});
}

typedef struct {
    uint32_t last, actions;
    uint32_t *advancing; // each state's action
} Lock;

static void add_lock_rows(void *context, uint32_t state, Builder *rows) {
    const Lock *lock = context;
    for (uint32_t action = 0; action < lock->actions; action++) {
        uint32_t next = action == lock->advancing[state] ? MIN(state + 1, lock->last) : 0;
        move(rows, state, action, next, 1, next == lock->last);
    }
}

static Model *make_lock(Spec spec) {
    uint32_t size = (uint32_t)spec_count(spec, "size", 2, 10000000);
    Lock lock = {size - 1, (uint32_t)spec_count(spec, "actions", 2, 100000000 / size),
                 NEW(uint32_t, size)};
    Random random = random_stream(spec_count(spec, "seed", 0, UINT64_MAX), 0);
    for (uint32_t state = 0; state < size; state++)
        lock.advancing[state] = (uint32_t)random_below(&random, lock.actions);
    Builder builder = numbered(0, size, lock.actions);
    builder_add_start(&builder, 0, 1);
    Model *model =
        builder_generate(&builder, (Generator){add_lock_rows, &lock, lock.actions}, spec.text);
    free(lock.advancing);
    return model;
}

static Model *make_twostate(Spec spec) {
    size_t actions;
    double *success = spec_list(spec, "p", 0, 1, &actions);
    Builder builder = numbered(1, 2, actions);
    for (uint32_t action = 0; action < actions; action++) {
        move(&builder, 0, action, 0, 1 - success[action], 0);
        move(&builder, 0, action, 1, success[action], 1);
    }
    free(success);
    return builder_model(&builder, spec.text);
}

static Model *make_riverswim(Spec spec) {
    enum { LAST = 5 };
    Builder builder = numbered(0, LAST + 1, 0);
    uint32_t left = labels_add(&builder.actions, text_of("left"));
    uint32_t right = labels_add(&builder.actions, text_of("right"));
    move(&builder, 0, left, 0, 1, 5);
    move(&builder, 0, right, 0, 0.7, 0);
    for (uint32_t state = 1; state <= LAST; state++) {
        move(&builder, state, left, state - 1, 1, 0);
        move(&builder, state - 1, right, state, 0.3, 0);
        move(&builder, state, right, state - 1, state == LAST ? 0.7 : 0.1, 0);
        move(&builder, state, right, state, state == LAST ? 0.3 : 0.6, state == LAST ? 10000 : 0);
    }
    builder_add_start(&builder, 1, 1);
    builder_add_start(&builder, 2, 1);
    return builder_model(&builder, spec.text);
}

static Model *make_sixarms(Spec spec) {
    enum { ARMS = 6 };
    static const double percent[ARMS] = {100, 15, 10, 5, 3, 1};
    static const double prize[ARMS] = {50, 133, 300, 800, 1660, 6000};
    Builder builder = numbered(0, ARMS + 1, ARMS);
    for (uint32_t arm = 0; arm < ARMS; arm++) {
        move(&builder, 0, arm, arm + 1, percent[arm] / 100, 0);
        move(&builder, 0, arm, 0, (100 - percent[arm]) / 100, 0);
        for (uint32_t action = 0; action < ARMS; action++) {
            bool stays = arm == 0 ? action != 4 : action == arm;
            move(&builder, arm + 1, action, stays ? arm + 1 : 0, 1, stays ? prize[arm] : 0);
        }
    }
    return builder_model(&builder, spec.text);
}

const Builtin lock_world = {{"lock", "size=10,actions=2,seed=1",
                             "a combination lock: one action advances, the rest go back"},
                            .model = make_lock};
const Builtin twostate_world = {
    {"twostate", "p=0.1+0.5+0.9", "action i reaches state 2 with chance p_i"},
    .model = make_twostate};
const Builtin riverswim_world = {
    {"riverswim", NULL, "a small prize downstream, a large one upstream"}, .model = make_riverswim};
const Builtin sixarms_world = {{"sixarms", NULL, "six rooms: the harder to enter, the richer"},
                               .model = make_sixarms};
