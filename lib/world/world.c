#include "world/world.h"

#include "world/format/formats.h"
#include "world/format/matrix.h"
#include "world/simulator.h"
#include "world/start.h"
#include "world/table/table.h"

#include <unistd.h>

static const char EXEC_PREFIX[] = "exec:";

static void require_simulators(const char *argument, const WorldOptions *options) {
    if (!options->takes_simulators)
        fail_usage("'%s' can only be simulated: have explore write a log of it", argument);
}

static World make_builtin(const char *argument, const WorldOptions *options) {
    Spec spec = spec_parse(&builtin_worlds, argument);
    const Builtin *builtin = (const Builtin *)spec.variant;
    if (builtin->model)
        return (World){.model = builtin->model(spec)};
    require_simulators(argument, options);
    return (World){.simulator = builtin->simulator(spec)};
}

// A bare word that names no file is more likely a mistyped built-in.
static void refuse_unknown_word(const char *argument) {
    Text name = {argument, strcspn(argument, ":")};
    if (strcmp(argument, "-") == 0 || strcspn(argument, "./") < name.length ||
        access(argument, F_OK) == 0)
        return;
    Nearest nearest = {.typed = name};
    for (const Variant *const *world = builtin_worlds.variants; *world; world++)
        nearest_offer(&nearest, text_of((*world)->name));
    fail("there is no file or built-in world '%s'%s", argument, nearest_hint(&nearest));
}

static World read_files(const char *const *paths, size_t count, const WorldOptions *options) {
    refuse_unknown_word(paths[0]);
    Source *source = source_open(paths[0]);
    World world = {.model = count == 1 ? format_read(source, paths[0]) : NULL};
    if (world.model) {
        source_close(source);
        return world;
    }
    Reader *reader = reader_open(source, paths + 1, count - 1, "state");
    if (count == 1 && !options->map && !options->sequence && matrix_recognises(reader))
        world.model = matrix_read(reader, options->keeps_loops);
    else
        world = table_read(reader, options);
    reader_close(reader);
    return world;
}

static bool is_command(const char *argument) {
    return text_starts(text_of(argument), EXEC_PREFIX);
}

static World open_world(const char *const *arguments, size_t count, const WorldOptions *options) {
    for (size_t i = 0; i < count; i++) {
        if (!is_command(arguments[i]) && !catalogue_find(&builtin_worlds, arguments[i]))
            continue;
        if (count > 1)
            fail_usage("'%s' is a whole world, and only tables can be read together", arguments[i]);
        if (!is_command(arguments[i]))
            return make_builtin(arguments[i], options);
        require_simulators(arguments[i], options);
        return (World){.simulator = exec_simulator(arguments[i] + strlen(EXEC_PREFIX))};
    }
    return read_files(arguments, count, options);
}

World world_load(const char *const *arguments, size_t count, const WorldOptions *options) {
    static const char *const standard_input[] = {"-"};
    World world = open_world(count ? arguments : standard_input, MAX(count, 1), options);
    if (world.model)
        model_override_start(world.model, options->from, options->start);
    return world;
}

void world_free(World *world) {
    model_free(world->model);
    samples_free(world->samples);
    if (world->simulator)
        simulator_free(world->simulator);
}
