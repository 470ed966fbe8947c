// e3: Explicit Explore or Exploit. It is explore's e3 strategy, with the keys as options.
#include "agent/learning/bounds.h"
#include "cli/trials.h"

enum { KNOWN, GAMMA, HORIZON, EPSILON, DELTA, OPTIMAL, THRESHOLD, KEY_COUNT };

// The strategy that the first options spell, such as "e3:known=16,halt". The caller frees it.
static char *spell_strategy(const Option *options, bool halt) {
    Buffer keys = {0};
    for (size_t key = 0; key < KEY_COUNT; key++) {
        if (isnan(*options[key].number))
            continue;
        buffer_append(&keys, text_of(options[key].name));
        buffer_append(&keys, text_of("="));
        put_number(&keys, *options[key].number);
    }
    if (halt)
        put_fields(&keys, "halt");
    char *spec = keys.length ? string_format("e3:%.*s", (int)keys.length - 1, keys.bytes)
                             : string_format("e3");
    free(keys.bytes);
    return spec;
}

static void write_bounds(const Arguments *arguments, const char *strategy) {
    E3Keys keys = e3_keys(spec_parse(&strategies, strategy), &(Setting){.gamma = NAN});
    Writer *writer = cli_output(arguments);
    World world = cli_world(arguments);
    Bounds bounds = e3_bounds(world.model, &keys);
    writer_header(writer, "horizon,m_known,mixing_time");
    Buffer *row = writer_row(writer);
    put_integer(row, (int64_t)bounds.horizon);
    put_number(row, bounds.m_known);
    put_number(row, bounds.mixing_time);
    end_row(row);
    world_free(&world);
    writer_close(writer);
}

int main(int argc, char **argv) {
    double keys[KEY_COUNT] = {NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    bool halt = false;
    TrialOptions trials = {.learner_columns = true};
    const Option options[] = {
        {"known", "M", "a state is known once each action has been tried M times (16)",
         .number = &keys[KNOWN], .least = 1},
        {"gamma", "G", "seek the return discounted by G (0.99)", .number = &keys[GAMMA], .most = 1},
        {"horizon", "T", "seek the average reward over T steps instead", .number = &keys[HORIZON],
         .least = 1},
        {"epsilon", "E", "the error allowed in the return (0.1)", .number = &keys[EPSILON]},
        {"delta", "D", "the chance of failure allowed in m_known (0.05)", .number = &keys[DELTA],
         .most = 1},
        {"optimal", "U", "with --horizon, exploit once a plan averages U - E/2",
         .number = &keys[OPTIMAL], .least = -INFINITY},
        {"threshold", "P", "explore while the chance of escape is above P (0.05)",
         .number = &keys[THRESHOLD], .most = 1},
        {"halt", NULL, "stop a trial at its first exploitation", .flag = &halt},
        TRIAL_OPTIONS(&trials),
        {0},
    };
    const Command command = {
        .name = "e3",
        .operands = "[WORLD...]",
        .summary = "Learn a world by Explicit Explore or Exploit, and write what happens.",
        .kinds = TRIAL_KINDS "|bounds",
        .takes = TAKES_WORLD | TAKES_EACH_START,
        .options = options,
        .catalogues = (const Catalogue *const[]){&builtin_worlds, NULL},
    };
    Arguments arguments = cli_parse(&command, argc, argv);
    char *strategy = spell_strategy(options, halt);
    trials.strategies = (Repeated){(const char *[]){strategy}, 1};
    if (arguments.emit == TRIAL_KIND_COUNT)
        write_bounds(&arguments, strategy);
    else
        cli_run_trials(&arguments, &trials);
    free(strategy);
    return 0;
}
