// hitting: the exact law of the steps until a walk reaches a target, ends, or has seen everything.
#include "chain/hitting.h"
#include "base/error.h"
#include "cli/cli.h"

#include <math.h>

enum { STRATEGY_RAS, STRATEGY_LDAS, STRATEGY_NONE };

static WalkGoal goal_of(const Hitting *asked, bool done, bool cover) {
    if ((asked->targets || asked->each_target) + done + cover != 1)
        fail_usage("give one of --target, --each-target, --done and --cover");
    if (asked->question.revisit && (done || cover))
        fail_usage("--revisit needs --target or --each-target");
    return done ? GOAL_DONE : cover ? GOAL_COVER : GOAL_TARGET;
}

static Steps steps_of(const Hitting *asked, const char *at, uint64_t last, double tail) {
    Steps steps = {number_list_of_option("--at", at, 1e270),
                   last == UINT64_MAX ? INFINITY : (double)last, tail};
    if (asked->summary && (at || tail > 0))
        fail_usage("--at and --tail are for --emit distribution");
    if (asked->summary ? !asked->quantiles.count && isfinite(steps.last) : asked->quantiles.count)
        fail_usage(asked->summary ? "a summary is of all steps: leave out --steps"
                                  : "--quantiles is for --emit summary");
    if (at && (tail > 0 || isfinite(steps.last)))
        fail_usage("--at names the steps: leave out --steps and --tail");
    for (const double *k = steps.at.numbers; k < steps.at.numbers + steps.at.count; k++)
        if (*k != floor(*k) || (k > steps.at.numbers && *k <= k[-1]))
            fail_usage("--at: found '%s', expected whole numbers in rising order", at);
    steps.tail = tail == 0 && isinf(steps.last) ? 1e-9 : tail;
    return steps;
}

int main(int argc, char **argv) {
    Hitting asked = {0};
    const char *policy_file = NULL, *quantiles = NULL, *at = NULL;
    size_t strategy = STRATEGY_NONE;
    uint64_t last = UINT64_MAX;
    double tail = 0;
    bool done = false, cover = false;
    const Option options[] = {
        {"target", "STATE,...", "time the first arrival in any of these", .text = &asked.targets},
        {"each-target", NULL, "in every state, or each of --target, in turn",
         .flag = &asked.each_target},
        {"done", NULL, "time the end of the episode", .flag = &done},
        {"cover", NULL, "time until every reachable state has been seen", .flag = &cover},
        {"policy", "FILE", "act by this policy (as the table weighs actions)",
         .text = &policy_file},
        {"strategy", "ras|ldas", "act at random, or by a least-tried action", .choice = &strategy},
        {"revisit", NULL, "starting in a target is no arrival", .flag = &asked.question.revisit},
        {"restart", NULL, "start again when an episode ends", .flag = &asked.question.restart},
        {"steps", "N", "give the distribution up to step N", .count = &last, .most = 1e19},
        {"tail", "EPS", "or until less than EPS is still to hit (1e-9)", .number = &tail,
         .least = 1e-300, .most = 1},
        {"at", "K,...", "or at these steps only, however far off", .text = &at},
        {"quantiles", "P,...", "add these quantiles to the summary", .text = &quantiles},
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
    if (policy_file && strategy != STRATEGY_NONE)
        fail_usage("give --policy or --strategy, not both");
    asked.question.goal = goal_of(&asked, done, cover);
    asked.question.ldas = strategy == STRATEGY_LDAS;
    asked.each_start = arguments.each_start;
    asked.every_state = !arguments.world.from && !arguments.world.start;
    asked.summary = arguments.emit == 1;
    asked.quantiles = number_list_of_option("--quantiles", quantiles, 1);
    asked.steps = steps_of(&asked, at, last, tail);

    Writer *out = cli_output(&arguments);
    arguments.world.pool_rewards = true;
    Model *model = cli_world(&arguments).model;
    Policy *policy = policy_file                 ? policy_read(policy_file, model)
                     : strategy == STRATEGY_NONE ? policy_of_table(model)
                                                 : policy_uniform(model);
    hitting_write(&asked, model, policy, out);
    writer_close(out);
    free(asked.quantiles.numbers);
    free(asked.steps.at.numbers);
    return 0;
}
