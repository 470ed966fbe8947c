// explore: runs strategies or a policy in a world.
#include "cli/trials.h"

int main(int argc, char **argv) {
    double gamma = NAN;
    TrialOptions trials = {.gamma = &gamma};
    const Option options[] = {
        {"strategy", "SPEC", "choose actions this way (ldas); repeat it to compare several",
         .repeated = &trials.strategies},
        {"policy", "FILE", "follow this policy", .text = &trials.policy},
        TRIAL_OPTIONS(&trials),
        {"gamma", "G", "discount the return of each episode", .number = &gamma, .most = 1},
        {0},
    };
    const Command command = {
        .name = "explore",
        .operands = "[WORLD...]",
        .summary = "Run exploration strategies or a policy in a world, and write what happens.",
        .kinds = TRIAL_KINDS,
        .takes = TAKES_WORLD | TAKES_EACH_START,
        .options = options,
        .catalogues = (const Catalogue *const[]){&strategies, &builtin_worlds, NULL},
    };
    Arguments arguments = cli_parse(&command, argc, argv);
    cli_run_trials(&arguments, &trials);
    free(trials.strategies.values);
    return 0;
}
