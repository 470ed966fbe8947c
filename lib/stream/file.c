#include "stream/file.h"

#include "base/error.h"
#include "stream/codec.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RAW_BYTES = 128 << 10, MOST_AT_ONCE = 1 << 30 };

struct InputFile {
    const char *name;
    int descriptor;
    size_t size, consumed;
    bool at_end;
    char *raw;
    Text unread; // within `raw`
    Inflater *inflater;
    bool between_members;
};

static size_t read_raw(InputFile *input, char *out, size_t room) {
    ssize_t got = 0;
    while (!input->at_end && (got = read(input->descriptor, out, room)) < 0)
        if (errno != EINTR)
            fail("%s: cannot read: %s", input->name, strerror(errno));
    input->at_end = got == 0;
    input->consumed += (size_t)got;
    return (size_t)got;
}

static void read_ahead(InputFile *input, size_t wanted) {
    if (input->unread.length >= wanted)
        return;
    size_t length = input->unread.length;
    memmove(input->raw, input->unread.bytes, length);
    while (length < wanted && !input->at_end)
        length += read_raw(input, input->raw + length, RAW_BYTES - length);
    input->unread = (Text){input->raw, length};
}

// ISA-L cannot resume inside a header's optional fields, so it is given a whole one.
static bool at_gzip_member(InputFile *input) {
    read_ahead(input, 2);
    if (!text_starts(input->unread, "\x1f\x8b"))
        return false;
    read_ahead(input, 4096);
    return true;
}

static int take_standard_input(void) {
    static bool taken;
    if (taken)
        fail_usage("only one input can be read from standard input");
    taken = true;
    return STDIN_FILENO;
}

InputFile *input_open(const char *path) {
    bool standard = strcmp(path, "-") == 0;
    int descriptor = standard ? take_standard_input() : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        fail("%s: cannot open: %s", path, strerror(errno));
    InputFile *input = NEW(InputFile, 1);
    input->name = standard ? "standard input" : path;
    input->descriptor = descriptor;
    RESIZE(input->raw, RAW_BYTES);
    input->unread.bytes = input->raw;
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        input->size = (size_t)status.st_size;
    if (at_gzip_member(input))
        input->inflater = inflater_new();
    return input;
}

void input_close(InputFile *input) {
    if (input->descriptor != STDIN_FILENO)
        close(input->descriptor);
    inflater_free(input->inflater);
    free(input->raw);
    free(input);
}

const char *input_name(const InputFile *input) {
    return input->name;
}

double input_fraction(const InputFile *input) {
    return input->size ? (double)(input->consumed - input->unread.length) / (double)input->size : 0;
}

static size_t read_gzip(InputFile *input, char *out, size_t room) {
    for (;;) {
        read_ahead(input, 1);
        bool starved = input->unread.length == 0;
        if (input->between_members) {
            if (starved)
                return 0;
            if (!at_gzip_member(input))
                fail("%s: byte %zu: what follows the gzip stream is not gzip", input->name,
                     input->consumed - input->unread.length);
            inflater_reset(input->inflater);
        }
        size_t size = room;
        MemberState state = inflater_run(input->inflater, &input->unread, out, &size);
        if (state == MEMBER_CORRUPT)
            fail("%s: the gzip stream is corrupt before byte %zu", input->name,
                 input->consumed - input->unread.length);
        input->between_members = state == MEMBER_ENDED;
        if (size)
            return size;
        if (starved && !input->between_members)
            fail("%s: the gzip stream is cut short at byte %zu", input->name, input->consumed);
    }
}

size_t input_read(InputFile *input, char *out, size_t room) {
    room = MIN(room, MOST_AT_ONCE);
    if (input->inflater)
        return read_gzip(input, out, room);
    if (!input->unread.length)
        return read_raw(input, out, room);
    size_t size = MIN(room, input->unread.length);
    memcpy(out, input->unread.bytes, size);
    input->unread = text_from(input->unread, size);
    return size;
}
