#include "cli/trials.h"

static void parse_trials(const char *typed, Experiment *experiment) {
    experiment->first_trial = experiment->last_trial = 1;
    if (!typed)
        return;
    Text last = text_of(typed);
    Text first = strchr(typed, '-') ? text_cut(&last, '-') : text_of("1");
    if (!parse_count(first, &experiment->first_trial) ||
        !parse_count(last, &experiment->last_trial) || experiment->first_trial < 1 ||
        experiment->first_trial > experiment->last_trial)
        fail_usage(
            "--trials: found '%s', expected a count of at least 1, or a range such as 501-1000",
            typed);
}

void cli_run_trials(const Arguments *arguments, const TrialOptions *options) {
    const char *by_default = "ldas";
    Repeated typed = options->strategies;
    if (typed.count == 0 && !options->policy)
        typed = (Repeated){&by_default, 1};
    Spec *specs = NEW(Spec, typed.count);
    for (size_t i = 0; i < typed.count; i++)
        specs[i] = spec_parse(&strategies, typed.values[i]);
    Experiment experiment = {.strategies = specs,
                             .strategy_count = typed.count,
                             .policy = options->policy,
                             .seed = arguments->seed,
                             .limits = options->limits,
                             .gamma = options->gamma ? *options->gamma : NAN,
                             .kind = (TrialKind)arguments->emit,
                             .learner_columns = options->learner_columns};
    parse_trials(options->trials, &experiment);

    Writer *writer = cli_output(arguments);
    Arguments for_trials = *arguments;
    for_trials.world.takes_simulators = true;
    experiment.world = cli_world(&for_trials);
    Starts starts = starts_of(experiment.world, &arguments->world, arguments->each_start);
    experiment.starts = &starts;
    experiment_run(&experiment, writer);
    starts_free(&starts);
    world_free(&experiment.world);
    writer_close(writer);
    free(specs);
}
