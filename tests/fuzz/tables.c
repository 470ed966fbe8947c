// Gzip, UTF-16 and CSV, as models, logs, policies, starts, fitted policies and the input of stats.
#include "harness.h"

#include "fit/vector/policy_file.h"
#include "summary/report.h"
#include "world/policy.h"

static void table(Text input) {
    load_world(save("./table", input), &(WorldOptions){0});
}

static void log_for_fitting(Text input) {
    load_world(save("./table", input),
               &(WorldOptions){.pool_rewards = true, .folds = 5, .takes_samples = true});
}

// The first line is --map's value.
static void mapped_table(Text input) {
    char *map = text_copy(text_cut(&input, '\n'));
    load_world(save("./table", input),
               &(WorldOptions){.map = map, .sequence = true, .missing = MISSING_GAP});
    free(map);
}

static void start(Text input) {
    load_world("riverswim", &(WorldOptions){.start = save("start", input)});
}

static void policy(Text input) {
    World world = world_load((const char *[]){"riverswim"}, 1, &(WorldOptions){0});
    policy_free(policy_read(save("policy", input), world.model));
    world_free(&world);
}

static void fitted_policy(Text input) {
    q_free(fitted_policy_open(save("policy", input)));
}

static void statistics(Text input) {
    const char *path = save("table", input);
    Survey survey = survey_files(&path, 1, &(RoleOptions){.by = "g", .weight = "w"}, true);
    Writer *writer = writer_open("/dev/null", false);
    report_histogram(writer, &survey, input.length % 4);
    report_summary(writer, &survey, (NumberList){(double[]){0, 0.3, 1}, 3}, "a");
    report_survival(writer, &survey);
    writer_close(writer);
    survey_free(&survey);
}

const Subject subjects[] = {
    {'t', table},  {'l', log_for_fitting}, {'m', mapped_table}, {'s', start},
    {'p', policy}, {'f', fitted_policy},   {'x', statistics},   {0}};
