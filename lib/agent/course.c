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
        if (!model || course->policy->layers > 1)
            course->configured = follow_policy(course->policy, shape);
    } else {
        take_strategy(course, (Spec){path, &fitted_strategy.variant});
    }
    course->name = "policy";
}

static void take_chooser(Course *course) {
    const Strategy *strategy = course->strategy;
    const Model *shape = &course->shape;
    if (strategy == &ras_strategy || (strategy == &follow_strategy && !course->configured)) {
        course->chooser = BY_CHANCE;
    } else if (strategy == &ldas_strategy) {
        uint32_t largest = 0;
        for (uint32_t state = 0; state < shape->state_count; state++)
            largest = MAX(largest, model_action_count(shape, state));
        course->chooser = largest <= SMALL_DECK ? BY_SMALL_DECK : BY_DECK;
        course->deals = largest <= SMALL_DECK ? deals_new(largest) : NULL;
    } else {
        course->chooser = strategy->choose_lanes ? BY_LANES : BY_AGENT;
    }
}

Course *course_open(const Experiment *experiment, size_t index) {
    World world = experiment->world;
    Course *course = NEW(Course, 1);
    course->experiment = experiment;
    const Model *labelled = world.model ? world.model : world.simulator->shape;
    if (labelled)
        course->shape = shape_of(labelled);
    course->setting = (Setting){.shape = labelled ? &course->shape : NULL,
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
    take_chooser(course);
    if (world.model)
        course->terrain = terrain_new(&course->goals, course->chooser == BY_CHANCE);
    const Starts *starts = experiment->starts;
    for (size_t i = 0; world.model && i < starts->count; i++)
        course->can_step |= model_action_count(world.model, starts->states[i]) > 0;
    return course;
}

void course_close(Course *course) {
    if (course->strategy->release)
        course->strategy->release(course->configured);
    else
        free(course->configured);
    if (course->policy)
        policy_free(course->policy);
    goals_free(&course->goals);
    terrain_free(&course->terrain);
    free(course->deals);
    free(course);
}
