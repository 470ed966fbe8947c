#include "fit/fit.h"

#include "fit/label/label.h"
#include "fit/regressor/regressor.h"
#include "fit/vector/policy_file.h"
#include "fit/vector/vector.h"

void fit_world(const char *const *arguments, size_t count, FitOptions options, Writer *out) {
    bool summary = options.output == FIT_SUMMARY;
    if (options.horizon && options.iterations)
        fail_usage("--horizon sets the number of iterations: leave out --iterations");
    if (options.each_start && !summary)
        fail_usage("--each-start is for --emit summary: the other kinds already list every state");
    Spec spec = regressor_spec(options.regressor);
    options.world.pool_rewards = options.world.needs_rewards = true;
    options.world.folds = summary ? FIT_FOLDS : 0;
    options.world.takes_samples = regressor_takes_vectors(spec);

    World world = world_load(arguments, count, &options.world);
    if (world.samples && options.caution > 0 && !regressor_of(spec)->cautious)
        fail_usage("--regressor %s has no caution: leave --caution out", spec.variant->name);
    if (world.model && options.regressor && options.world.takes_samples)
        fail_usage("--regressor %s needs a log of numeric states: name their columns with "
                   "--map state=x+v, or call them state.x and state.v",
                   options.regressor);
    options.gamma = !isnan(options.gamma) ? options.gamma : options.horizon ? 1 : 0.99;
    options.caution = isnan(options.caution) ? 1 : options.caution;
    if (world.samples)
        (summary ? summarise_vectors : list_vectors)(world.samples, &options, out);
    else
        (summary ? summarise_labels : list_labels)(world.model, &options, out);
    world_free(&world);
}

void apply_policy(const char *policy, const char *const *tables, size_t count, const char *map,
                  Writer *out) {
    Reader *rules = reader_open(source_open(policy), NULL, 0, NULL);
    Reader *states = count ? reader_open(source_open(tables[0]), tables + 1, count - 1, NULL)
                           : reader_open(source_open("-"), NULL, 0, NULL);
    (is_fitted_policy(rules) ? apply_to_vectors : apply_to_labels)(rules, states, map, out);
    reader_close(states);
    reader_close(rules);
}
