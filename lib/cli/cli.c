#include "cli/cli.h"

#include "base/parallel.h"
#include "cli/display.h"
#include "cli/options.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_OPTIONS = 64 };

typedef struct {
    Option options[MOST_OPTIONS];
    size_t count;
} OptionTable;

// The shared options that cli_parse acts on itself.
typedef struct {
    uint64_t threads;
    size_t missing;
    bool quiet, help, version;
} Settings;

static void add_options(OptionTable *table, const Option *options) {
    for (; options && options->name && table->count < MOST_OPTIONS; options++)
        table->options[table->count++] = *options;
}

// clang-format off
static void add_shared(OptionTable *table, const Command *command, Arguments *arguments,
                       Settings *settings) {
    WorldOptions *world = &arguments->world;
    const Option of_worlds[] = {
        {"from", "STATE", "start there", .text = &world->from},
        {"start", "FILE", "start as that file weighs the states", .text = &world->start},
        {"map", "ROLE=COLUMN,...", "name the table's columns", .text = &world->map},
        {"sequence", NULL, "the rows are one sequence of states", .flag = &world->sequence},
        {"missing", "gap|label", "what an NA or empty state is", .choice = &settings->missing},
        {0}};
    const Option of_each_start[] = {
        {"each-start", NULL, "answer for every state, or every row of --start",
         .flag = &arguments->each_start},
        {0}};
    const Option of_all[] = {
        {"emit", command->kinds, "what to write; the first by default", .choice = &arguments->emit},
        {"output", "FILE", "write all of FILE or none; gzip if it ends in .gz", 'o',
         .text = &arguments->output},
        {"compress", NULL, "write gzip", 'z', .flag = &arguments->compress},
        {"seed", "N", "seed the random streams (1)", .count = &arguments->seed},
        {"threads", "N", "use N threads (all processors)", .count = &settings->threads,
         .least = 1, .most = MOST_THREADS},
        {"quiet", NULL, "print no notes or progress", 'q', .flag = &settings->quiet},
        {"help", NULL, "print this", 'h', .flag = &settings->help},
        {"version", NULL, "print the version", .flag = &settings->version},
        {0}};
    // clang-format on
    if (command->takes & TAKES_EACH_START)
        add_options(table, of_each_start);
    if (command->takes & TAKES_WORLD)
        add_options(table, of_worlds);
    add_options(table, of_all);
}

static _Noreturn void exit_after_printing(void) {
    if (fclose(stdout) != 0)
        fail("standard output: cannot write: %s", strerror(errno));
    _exit(0);
}

Arguments cli_parse(const Command *command, int argc, char **argv) {
    report_as(command->name, false);
    Arguments arguments = {.seed = 1, .operands = (const char *const *)argv};
    Settings settings = {.missing = SIZE_MAX};
    OptionTable table = {0};
    add_options(&table, command->options);
    add_shared(&table, command, &arguments, &settings);
    arguments.operand_count = options_apply(table.options, table.count, argc, argv);

    if (settings.help)
        print_help(command, table.options, table.count);
    else if (settings.version)
        printf("%s (wander) %s\n", command->name, WANDER_VERSION);
    if (settings.help || settings.version)
        exit_after_printing();
    if (arguments.world.from && arguments.world.start)
        fail_usage("give --from or --start, not both");
    if (arguments.operand_count == 0 && isatty(STDIN_FILENO))
        fail_usage("expected %s, or a table on standard input; see --help", command->operands);

    if (settings.missing != SIZE_MAX)
        arguments.world.missing = settings.missing == 0 ? MISSING_GAP : MISSING_LABEL;
    report_as(command->name, settings.quiet);
    parallel_use(settings.threads);
    if (!settings.quiet)
        display_start(command->name);
    return arguments;
}

Writer *cli_output(const Arguments *arguments) {
    return writer_open(arguments->output, arguments->compress);
}

World cli_world(const Arguments *arguments) {
    return world_load(arguments->operands, arguments->operand_count, &arguments->world);
}
