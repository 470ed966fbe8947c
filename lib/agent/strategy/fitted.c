// The agent that follows a fitted policy. Its spec is the policy's path.
#include "agent/agent.h"
#include "fit/vector/decide.h"
#include "fit/vector/policy_file.h"
#include "world/simulator.h"

typedef struct {
    QFunction *q;
    const Space *actions;
} Follower;

// A world may well refuse what is outside its box, and a user should hear of it before any trial.
static void check_candidates(const QFunction *q, const Simulator *world, const char *path) {
    const Space *actions = &world->actions;
    for (size_t at = 0; q->candidates && at < q->choice_count * actions->width; at++) {
        size_t i = at % actions->width;
        double value = q->candidates[at];
        if (actions->kind == SPACE_BITS ? value != 0 && value != 1
                                        : value < actions->low[i] || value > actions->high[i])
            fail("%s: the policy may set action.%.*s to %g, which %s does not allow", path,
                 SHOWN(labels_text(&actions->names, (uint32_t)i)), value, world->name);
    }
}

static void *configure(Spec spec, const Setting *setting) {
    const Simulator *world = setting->simulator;
    Follower *follower = NEW(Follower, 1);
    *follower = (Follower){fitted_policy_open(spec.text), &world->actions};
    const Labels none = {0}, *names = &world->actions.names;
    bool labelled = world->actions.kind == SPACE_LABELS;
    q_bind(follower->q, world->states.kind == SPACE_LABELS ? &none : &world->states.names,
           labelled ? &none : names, labelled ? names : &none, world->name);
    check_candidates(follower->q, world, spec.text);
    return follower;
}

static void release(void *configured) {
    q_free(((Follower *)configured)->q);
    free(configured);
}

// Where the policy knows nothing, any of its actions is as likely as another.
static void choose(void *agent, State state, uint64_t episode_steps, Random *random,
                   Choice *choice) {
    const Follower *follower = agent;
    const QFunction *q = follower->q;
    Decision decision;
    q_decide(q, episode_steps, state.vector, 1, &decision);
    if (decision.choice == NONE)
        decision.choice = (uint32_t)random_below(random, q->choice_count);
    size_t width = q->action_names.count;
    if (width)
        memcpy(choice->vector, q->candidates + decision.choice * width, width * sizeof(double));
    else
        choice->index =
            labels_find(&follower->actions->names, labels_text(&q->action_labels, decision.choice));
}

const Strategy fitted_strategy = {
    .variant = {"policy", NULL, "a policy that fitq fitted to vectors"},
    .takes_vectors = true,
    .configure = configure,
    .release = release,
    .choose = choose,
    .settles = true,
};
