#include "fit/vector/task.h"

#include "fit/vector/policy_file.h"

static QFunction *open_followed(const Samples *log, const FitOptions *options) {
    QFunction *followed = fitted_policy_open(options->policy);
    q_bind(followed, &log->state_names, &log->action_names, &log->action_labels, log->name);
    if (followed->stage_count > 1 && !options->horizon)
        fail_usage("%s: the policy depends on the step: give --horizon, such as its own %zu",
                   options->policy, followed->stage_count);
    return followed;
}

// Each label gets a model of its own, which cannot be learned from a row or two.
static void check_actions(const Samples *log) {
    enum { FEW_LABELS = 50, FEW_ROWS = 3 };
    size_t labels = log->action_labels.count;
    if (labels + log->action_names.count == 0)
        fail("%s: found no actions, expected a log with an action column", log->name);
    if (labels > MOST_ACTION_LABELS || (labels > FEW_LABELS && log->count < FEW_ROWS * labels))
        fail("%s: found %zu action labels in %zu rows, too many to fit a model to each; if actions "
             "are real numbers, give their column a dotted name such as action.x",
             log->name, labels, log->count);
}

Task task_of(const Samples *log, const FitOptions *options) {
    check_actions(log);
    if (options->horizon > MOST_STAGES)
        fail_usage("--horizon keeps a regressor for each step, so it can be at most %d",
                   MOST_STAGES);
    Spec spec = regressor_spec(options->regressor);
    if (!log->action_vector && spec_has(spec, "candidates"))
        fail_usage("'%s': candidates= is for actions that are vectors, not labels", spec.text);
    return (Task){log, options, spec, options->policy ? open_followed(log, options) : NULL};
}
