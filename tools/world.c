#include "chain/overview.h"
#include "cli/cli.h"
#include "world/format/export.h"

enum { TABLE, SUMMARY, STATIONARY, MATRIX, PRISM, STORM };

int main(int argc, char **argv) {
    const char *policy_path = NULL, *targets = NULL;
    bool restart = false;
    const Option options[] = {
        {"policy", "FILE", "take actions by this policy, not as the table weighs them",
         .text = &policy_path},
        {"restart", NULL, "go on from a new start whenever an episode ends", .flag = &restart},
        {"target", "STATE,...", "give these the label \"target\" for PRISM or Storm",
         .text = &targets},
        {0}};
    Command command = {"world",
                       "[WORLD...]",
                       "Print a finite world, or say what it holds.",
                       "table|summary|stationary|matrix|prism|storm",
                       TAKES_WORLD,
                       options,
                       (const Catalogue *const[]){&builtin_worlds, NULL}};
    Arguments arguments = cli_parse(&command, argc, argv);
    size_t emit = arguments.emit;
    if (targets && emit < PRISM)
        fail_usage("--target belongs to --emit prism and --emit storm");
    if (restart && emit != SUMMARY && emit != STATIONARY)
        fail_usage("--restart belongs to --emit summary and --emit stationary");
    if (policy_path && (emit == TABLE || emit >= PRISM))
        fail_usage("--policy belongs to --emit summary, stationary and matrix");
    arguments.world.pool_rewards = emit != TABLE;

    Writer *writer = cli_output(&arguments);
    World world = cli_world(&arguments);
    const Model *model = world.model;
    Policy *policy = policy_path ? policy_read(policy_path, model) : policy_of_table(model);
    if (policy->layers > 1)
        fail("%s: a policy with steps makes no one Markov chain", policy_path);
    bool *target = targets ? model_state_set(model, targets, "--target") : NULL;
    if (emit == TABLE)
        export_table(writer, model);
    else if (emit == MATRIX)
        export_matrix(writer, model, policy->weight);
    else if (emit >= PRISM)
        export_for_checker(writer, arguments.output, model,
                           emit == PRISM ? CHECKER_PRISM : CHECKER_STORM, target);
    else
        (emit == SUMMARY ? write_overview : write_stationary)(writer, model, policy, restart);
    writer_close(writer);
    free(target);
    policy_free(policy);
    world_free(&world);
}
