// fitq: a policy and its values, from a log or a model.
#include "cli/cli.h"
#include "fit/label/table.h"
#include "fit/vector/vectors.h"

#include <math.h>

static void apply(const char *path, const Arguments *arguments, Writer *out) {
    size_t files = arguments->operand_count;
    Reader *policy = reader_open(source_open(path), NULL, 0, NULL);
    Reader *states =
        reader_open(source_open(files ? arguments->operands[0] : "-"),
                    files ? arguments->operands + 1 : NULL, files ? files - 1 : 0, NULL);
    if (is_fitted_policy(policy))
        apply_fitted_policy(policy, states, arguments->world.map, out);
    else
        apply_table_policy(policy, states, arguments->world.map, out);
    reader_close(states);
    reader_close(policy);
}

static void fit(FitOptions options, Arguments *arguments, Writer *out) {
    bool cautious = options.caution > 0;
    options.output = (FitOutput)arguments->emit;
    options.gamma = !isnan(options.gamma) ? options.gamma : options.horizon ? 1 : 0.99;
    options.caution = isnan(options.caution) ? 1 : options.caution;
    options.from = arguments->world.from;
    options.start = arguments->world.start;
    options.seed = arguments->seed;
    arguments->world.pool_rewards = true;
    arguments->world.folds = options.output == FIT_SUMMARY ? FIT_FOLDS : 0;
    arguments->world.takes_samples = regressor_takes_vectors(options.regressor);

    World world = cli_world(arguments);
    if (world.samples && cautious)
        fail_usage("--caution is for label states: leave it out, or use --regressor table");
    if (world.model && options.regressor && arguments->world.takes_samples)
        fail_usage("--regressor %s needs a log of numeric states: name their columns with "
                   "--map state=x+v, or call them state.x and state.v",
                   options.regressor);
    if (world.samples)
        fit_vectors(world.samples, &options, out);
    else
        fit_table(world.model, &options, out);
    world_free(&world);
}

int main(int argc, char **argv) {
    FitOptions asked = {.gamma = NAN, .caution = NAN};
    const char *applied = NULL;
    const Option options[] = {
        {"gamma", "G", "discount each step by G (0.99, or 1 with --horizon)",
         .number = &asked.gamma, .most = 1},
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
    const Catalogue *const catalogues[] = {&regressors, &builtin_worlds, NULL};
    const Command command = {"fitq",
                             "[WORLD...]",
                             "Fit a policy and its values to a log, or solve a model.",
                             "policy|q|summary",
                             TAKES_WORLD,
                             options,
                             catalogues};
    Arguments arguments = cli_parse(&command, argc, argv);
    if (asked.horizon && asked.iterations)
        fail_usage("--horizon sets the number of iterations: leave out --iterations");
    if (applied && (asked.policy || asked.regressor || asked.horizon || asked.iterations ||
                    arguments.emit || !isnan(asked.gamma) || !isnan(asked.caution)))
        fail_usage("--apply fits nothing: leave out the options of a fit, and --emit");

    Writer *out = cli_output(&arguments);
    if (applied)
        apply(applied, &arguments, out);
    else
        fit(asked, &arguments, out);
    writer_close(out);
    return 0;
}
