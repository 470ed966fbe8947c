// fitq: a policy and its values, from a log or a model.
#include "cli/cli.h"
#include "fit/fit.h"
#include "fit/regressor/regressor.h"

static FitOptions asked = {.gamma = NAN, .caution = NAN};
static const char *applied;

static const Option options[] = {
    {"gamma", "G", "discount each step by G (0.99, or 1 with --horizon)", .number = &asked.gamma,
     .most = 1},
    {"horizon", "T", "count only the first T steps", .count = &asked.horizon, .least = 1,
     .most = 1e9},
    {"iterations", "N", "stop at the N-th iterate", .count = &asked.iterations, .least = 1,
     .most = 1e9},
    {"caution", "C", "how far to distrust a log's thin evidence (1); 0 is the textbook",
     .number = &asked.caution, .most = 1e6},
    {"regressor", "SPEC", "how to generalise (table for labels, trees for vectors)",
     .text = &asked.regressor},
    {"policy", "FILE", "evaluate this policy instead of optimising", .text = &asked.policy},
    {"apply", "POLICY", "add its action and value to a table of states", .text = &applied},
    {0}};

static const Catalogue *const catalogues[] = {&regressors, &builtin_worlds, NULL};
static const Command command = {"fitq",
                                "[WORLD...]",
                                "Fit a policy and its values to a log, or solve a model.",
                                "policy|q|summary",
                                TAKES_WORLD | TAKES_EACH_START,
                                options,
                                catalogues};

static bool shapes_a_fit(void) {
    return asked.policy || asked.regressor || asked.horizon || asked.iterations || asked.output ||
           asked.each_start || !isnan(asked.gamma) || !isnan(asked.caution);
}

int main(int argc, char **argv) {
    Arguments arguments = cli_parse(&command, argc, argv);
    asked.output = (FitOutput)arguments.emit;
    asked.world = arguments.world;
    asked.each_start = arguments.each_start;
    asked.seed = arguments.seed;
    if (applied && shapes_a_fit())
        fail_usage("--apply fits nothing: leave out the options of a fit, and --emit");

    Writer *out = cli_output(&arguments);
    if (applied)
        apply_policy(applied, arguments.operands, arguments.operand_count, asked.world.map, out);
    else
        fit_world(arguments.operands, arguments.operand_count, asked, out);
    writer_close(out);
    return 0;
}
