#include "stream/sink.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20 };

static const char *_Atomic drafts[MOST_SINKS];

static void remove_drafts(void) {
    for (size_t i = 0; i < MOST_SINKS; i++) {
        const char *draft = drafts[i];
        if (draft)
            unlink(draft);
    }
}

static void replace_draft(const char *listed, const char *with) {
    size_t i = 0;
    while (i + 1 < MOST_SINKS && drafts[i] != listed)
        i++;
    drafts[i] = with;
}

static _Noreturn void fail_to_write(const Sink *sink) {
    if (errno == EPIPE) // the reader has all that it wants
        fail_with(&(Failure){.status = STATUS_FAILURE});
    fail("%s: cannot write: %s", sink->name, strerror(errno));
}

static mode_t new_file_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

// The draft sits beside the real file, behind any link, so that a rename can replace it.
static void open_draft(Sink *sink, const struct stat *existing) {
    if (existing && access(sink->name, W_OK) != 0)
        fail_to_write(sink);
    sink->destination = existing ? realpath(sink->name, NULL) : text_copy(text_of(sink->name));
    if (!sink->destination)
        fail_to_write(sink);
    const char *slash = strrchr(sink->destination, '/');
    int folder_length = slash ? (int)(slash + 1 - sink->destination) : 0;
    sink->draft = string_format("%.*s.wander-XXXXXX", folder_length, sink->destination);
    on_abrupt_exit(remove_drafts);
    replace_draft(NULL, sink->draft);
    sink->descriptor = mkostemp(sink->draft, O_CLOEXEC);
    if (sink->descriptor >= 0) // some file systems have no modes
        fchmod(sink->descriptor, existing ? existing->st_mode & 0777 : new_file_mode());
}

Sink sink_open(const char *path) {
    signal(SIGXFSZ, SIG_IGN); // so that the write fails, and says why
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
        fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_BYTES);
        return (Sink){.name = "standard output", .descriptor = STDOUT_FILENO};
    }
    Sink sink = {.name = path};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        sink.descriptor = open(path, O_WRONLY | O_CLOEXEC);
    else
        open_draft(&sink, exists ? &status : NULL);
    if (sink.descriptor < 0)
        fail_to_write(&sink);
    return sink;
}

void sink_write(const Sink *sink, Text bytes) {
    while (bytes.length) {
        ssize_t written = write(sink->descriptor, bytes.bytes, bytes.length);
        if (written >= 0)
            bytes = text_from(bytes, (size_t)written);
        else if (errno != EINTR)
            fail_to_write(sink);
    }
}

void sink_close(Sink *sink) {
    if (close(sink->descriptor) != 0 || (sink->draft && rename(sink->draft, sink->destination)))
        fail_to_write(sink);
    if (sink->draft)
        replace_draft(sink->draft, NULL);
    free(sink->draft);
    free(sink->destination);
}
