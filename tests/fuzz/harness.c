#include "harness.h"

#include "base/parallel.h"
#include "world/format/export.h"

#include <fcntl.h>
#include <iconv.h>
#include <math.h>
#include <sanitizer/allocator_interface.h>
#include <stdio.h>
#include <unistd.h>

// A failure abandons its memory and its files, as it would before an exit. So the blocks that an
// input holds are tracked, and freed here.
static Map held;
static _Thread_local bool tracking;
static int scratch_folder, home_folder;
static iconv_t converter; // kept open, so that the C library's tables are no input's memory

static void on_allocate(const volatile void *block, size_t size) {
    (void)size;
    if (tracking) {
        tracking = false;
        map_intern(&held, (uintptr_t)block, 0);
        tracking = true;
    }
}

static void on_free(const volatile void *block) {
    if (tracking)
        map_remove(&held, (uintptr_t)block);
}

void violated(const char *what, const char *file, int line) {
    fprintf(stderr, "%s:%d: violated: %s\n", file, line, what);
    abort();
}

const char *save(const char *name, Text content) {
    unlink(name); // some file systems flush a file that is truncated
    int file = open(name, O_WRONLY | O_CREAT, 0600);
    REQUIRE(write(file, content.bytes, content.length) == (ssize_t)content.length);
    close(file);
    return name;
}

static void check_model(const Model *model) {
    double starts = 0;
    for (uint32_t state = 0; model->start && state < model->state_count; state++)
        starts += model->start[state];
    REQUIRE(!model->start || fabs(starts - 1) < 1e-9);
    REQUIRE(model->first_pair[model->state_count] == model->pair_count);
    for (uint32_t pair = 0; pair < model->pair_count; pair++) {
        double sum = 0;
        for (uint32_t i = model->first_outcome[pair]; i < model->first_outcome[pair + 1]; i++) {
            REQUIRE(model->next[i] < model->state_count);
            REQUIRE(model->probability[i] > 0 && isfinite(model->reward[i]));
            sum += model->probability[i];
        }
        REQUIRE(fabs(sum - 1) < 1e-9);
    }
}

static void read_back(void *model) {
    World copy = world_load((const char *[]){"./export"}, 1, &(WorldOptions){0});
    REQUIRE(copy.model && copy.model->state_count <= ((const Model *)model)->state_count);
    world_free(&copy);
}

static void round_trip(Model *model) {
    unlink("export");
    Writer *writer = writer_open("export", false);
    if (model->outcome_count % 3 == 0 || !model->start)
        export_table(writer, model);
    else
        export_for_checker(writer, NULL, model, (Checker)(model->outcome_count % 3 - 1), NULL);
    writer_close(writer);
    Failure failure;
    if (!attempt(read_back, model, &failure))
        violated(failure.message, __FILE__, __LINE__);
}

void load_world(const char *path, const WorldOptions *options) {
    World world = world_load(&path, 1, options);
    if (world.model)
        check_model(world.model);
    if (world.model && world.model->state_count < 1000)
        round_trip(world.model);
    world_free(&world);
}

typedef struct {
    const Subject *subject;
    Text input;
} Trial;

static void parse(void *context) {
    const Trial *trial = context;
    trial->subject->parse(trial->input);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    const char *scratch = getenv("FUZZ_SCRATCH");
    REQUIRE(scratch != NULL);
    scratch_folder = open(scratch, O_DIRECTORY);
    home_folder = open(".", O_DIRECTORY);
    report_as("fuzz", true);
    parallel_use(1);
    converter = iconv_open("UTF-8", "UTF-16");
    return !__sanitizer_install_malloc_and_free_hooks(on_allocate, on_free);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    const Subject *subject = subjects;
    while (length && subject->letter && subject->letter != (char)bytes[0])
        subject++;
    if (!length || !subject->letter)
        return 0;
    REQUIRE(fchdir(scratch_folder) == 0);
    int first_unused = dup(scratch_folder);
    Failure failure;
    tracking = true;
    bool accepted =
        attempt(parse, &(Trial){subject, {(const char *)bytes + 1, length - 1}}, &failure);
    tracking = false;
    REQUIRE(!accepted || held.count == 0);
    for (size_t i = 0; held.count && i < held.capacity; i++)
        if (held.slots[i].id != NONE)
            free((void *)(uintptr_t)held.slots[i].key); // NOLINT(performance-no-int-to-ptr)
    map_free(&held);
    closefrom(first_unused);
    REQUIRE(fchdir(home_folder) == 0);
    return 0;
}
