#include "agent/course.h"

static Model shape_of(const Model *model) {
    return (Model){.name = model->name,
                   .states = model->states,
                   .actions = model->actions,
                   .state_count = model->state_count,
                   .pair_count = model->pair_count,
                   .first_pair = model->first_pair,
                   .pair_action = model->pair_action};
}

static void take_strategy(Course *course, Spec spec) {
    const Strategy *strategy = (const Strategy *)spec.variant;
    if (!course->setting.shape && strategy->for_vectors)
        strategy = strategy->for_vectors;
    else if (!course->setting.shape && !strategy->takes_vectors)
        fail_usage("strategy '%s' needs labelled states and actions, and %s has vectors", spec.text,
                   course->setting.simulator->name);
    course->name = spec.text;
    course->strategy = strategy;
    if (strategy->configure)
        course->configured = strategy->configure(spec, &course->setting);
}

static void take_policy(Course *course, const char *path) {
    const Model *model = course->experiment->world.model, *shape = course->setting.shape;
    if (shape) {
        course->strategy = &follow_strategy;
        course->policy = policy_read(path, model ? model : shape);
        course->configured = follow_policy(course->policy, shape);
    } else {
        take_strategy(course, (Spec){path, &fitted_strategy.variant});
    }
    course->name = "policy";
}

Course *course_open(const Experiment *experiment, size_t index) {
    World world = experiment->world;
    Course *course = NEW(Course, 1);
    course->experiment = experiment;
    if (world.model && world.model->state_count >= EVENTFUL)
        fail("%s has more than %u states", world.model->name, EVENTFUL - 1);
    if (world.model)
        course->shape = shape_of(world.model);
    course->setting = (Setting){.shape = world.model ? &course->shape : world.simulator->shape,
                                .simulator = world.simulator,
                                .gamma = experiment->gamma};
    if (index < experiment->strategy_count)
        take_strategy(course, experiment->strategies[index]);
    else
        take_policy(course, experiment->policy);
    if (experiment->kind == EMIT_POLICY && !course->strategy->best_pair)
        fail_usage("--emit policy needs a strategy that learns one, such as qlearning, not '%s'",
                   course->name);
    course->goals = goals_of(experiment->limits, world, experiment->starts, course->policy,
                             course->strategy->settles);
    return course;
}

void course_lay(Course *course) {
    const Model *model = course->experiment->world.model;
    if (!model)
        return;
    const Starts *starts = course->experiment->starts;
    for (size_t i = 0; i < starts->count; i++)
        course->can_step |= model_action_count(model, starts->states[i]) > 0;
    course->edges = NEW(AliasSlot, model->outcome_count);
    alias_build(course->edges, model->probability, model->first_outcome, model->pair_count);
    for (uint32_t state = 0; state < model->state_count; state++) {
        uint32_t end = model->first_outcome[model->first_pair[state + 1]];
        for (uint32_t i = model->first_outcome[model->first_pair[state]]; i < end; i++) {
            uint32_t next = model->next[i];
            bool eventful = model->done[i] || model_action_count(model, next) == 0 ||
                            goals_watch(&course->goals, state, next);
            course->edges[i].payload = next | (eventful ? EVENTFUL : 0);
        }
    }
}

void course_close(Course *course) {
    if (course->strategy->release)
        course->strategy->release(course->configured);
    else
        free(course->configured);
    if (course->policy)
        policy_free(course->policy);
    goals_free(&course->goals);
    free(course->edges);
    free(course);
}
