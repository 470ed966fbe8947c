// hitting: the exact law of the steps until a walk reaches a target, ends, or has seen everything.
#include "chain/hitting/hitting.h"
#include "base/error.h"
#include "cli/cli.h"

#include <math.h>

enum { STRATEGY_RAS, STRATEGY_LDAS, STRATEGY_NONE };

// The options as they were typed.
typedef struct {
    const char *targets, *policy, *quantiles, *at;
    bool each_target, done, cover, revisit, restart;
    size_t strategy;
    uint64_t last;
    double tail;
} Typed;

static WalkGoal goal_of(const Typed *typed) {
    if ((typed->targets || typed->each_target) + typed->done + typed->cover != 1)
        fail_usage("give one of --target, --each-target, --done and --cover");
    if (typed->revisit && (typed->done || typed->cover))
        fail_usage("--revisit needs --target or --each-target");
    return typed->done ? GOAL_DONE : typed->cover ? GOAL_COVER : GOAL_TARGET;
}

static Steps steps_of(const Typed *typed, bool summary) {
    Steps steps = {number_list_of_option("--at", typed->at, 1e270),
                   typed->last == UINT64_MAX ? INFINITY : (double)typed->last, typed->tail};
    if (summary && (typed->at || steps.tail > 0))
        fail_usage("--at and --tail are for --emit distribution");
    if (summary && !typed->quantiles && isfinite(steps.last))
        fail_usage("a summary is of all steps: leave out --steps");
    if (!summary && typed->quantiles)
        fail_usage("--quantiles is for --emit summary");
    if (typed->at && (steps.tail > 0 || isfinite(steps.last)))
        fail_usage("--at names the steps: leave out --steps and --tail");
    for (const double *k = steps.at.numbers; k < steps.at.numbers + steps.at.count; k++)
        if (*k != floor(*k) || (k > steps.at.numbers && *k <= k[-1]))
            fail_usage("--at: found '%s', expected whole numbers in rising order", typed->at);
    if (steps.tail == 0 && isinf(steps.last))
        steps.tail = 1e-9;
    return steps;
}

static void answer(const Typed *typed, Arguments *arguments) {
    if (typed->policy && typed->strategy != STRATEGY_NONE)
        fail_usage("give --policy or --strategy, not both");
    Hitting asked = {.question = {.goal = goal_of(typed),
                                  .ldas = typed->strategy == STRATEGY_LDAS,
                                  .revisit = typed->revisit,
                                  .restart = typed->restart},
                     .targets = typed->targets,
                     .each_target = typed->each_target,
                     .each_start = arguments->each_start,
                     .every_state = !arguments->world.from && !arguments->world.start,
                     .summary = arguments->emit == 1};
    asked.quantiles = number_list_of_option("--quantiles", typed->quantiles, 1);
    asked.steps = steps_of(typed, asked.summary);

    Writer *out = cli_output(arguments);
    arguments->world.pool_rewards = true;
    arguments->world.keeps_loops = typed->revisit && !typed->restart;
    Model *model = cli_world(arguments).model;
    Policy *policy = typed->policy                      ? policy_read(typed->policy, model)
                     : typed->strategy == STRATEGY_NONE ? policy_of_table(model)
                                                        : policy_uniform(model);
    hitting_write(&asked, model, policy, out);
    writer_close(out);
    free(asked.quantiles.numbers);
    free(asked.steps.at.numbers);
}

int main(int argc, char **argv) {
    Typed typed = {.strategy = STRATEGY_NONE, .last = UINT64_MAX};
    const Option options[] = {
        {"target", "STATE,...", "time the first arrival in any of these", .text = &typed.targets},
        {"each-target", NULL, "in every state, or each of --target, in turn",
         .flag = &typed.each_target},
        {"done", NULL, "time the end of the episode", .flag = &typed.done},
        {"cover", NULL, "time until every reachable state has been seen", .flag = &typed.cover},
        {"policy", "FILE", "act by this policy (as the table weighs actions)",
         .text = &typed.policy},
        {"strategy", "ras|ldas", "act at random, or by a least-tried action",
         .choice = &typed.strategy},
        {"revisit", NULL, "starting in a target is no arrival", .flag = &typed.revisit},
        {"restart", NULL, "start again when an episode ends", .flag = &typed.restart},
        {"steps", "N", "give the distribution up to step N", .count = &typed.last, .most = 1e19},
        {"tail", "EPS", "or until less than EPS is still to hit (1e-9)", .number = &typed.tail,
         .least = 1e-300, .most = 1},
        {"at", "K,...", "or at these steps only, however far off", .text = &typed.at},
        {"quantiles", "P,...", "add these quantiles to the summary", .text = &typed.quantiles},
        {0}};
    const Catalogue *const catalogues[] = {&builtin_worlds, NULL};
    const Command command = {"hitting",
                             "[WORLD...]",
                             "Give the exact law of the steps until a walk meets a goal.",
                             "distribution|summary",
                             TAKES_WORLD | TAKES_EACH_START,
                             options,
                             catalogues};
    Arguments arguments = cli_parse(&command, argc, argv);
    answer(&typed, &arguments);
    return 0;
}
