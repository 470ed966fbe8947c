#include "world/child.h"

#include "base/clock.h"
#include "base/number.h"
#include "stream/source.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const double USUAL_TIMEOUT = 60, GRACE = 2;

// Waking from sleep takes longer than a quick simulator's step, so look for this long first.
static const double SECONDS_AWAKE = 200e-6;

enum { READ_BYTES = 64 << 10, POLL_MILLISECONDS = 100, MOST_RESTS = 1000 };

struct Child {
    const char *name;
    pid_t pid;
    int to, from;
    int its_input; // kept open, so that writing to a dead child raises no SIGPIPE
    double timeout;
    Buffer request, sent, received;
    size_t consumed;            // of `received`
    unsigned rests, next_rests; // waits to sleep through before staying awake is tried again
};

// All children share a process group. Its leader kills the group when our end of `lifeline` closes,
// which covers even SIGKILL.
static struct {
    pid_t group;
    int lifeline;
} family;

static void open_pipe(int ends[2]) {
    if (pipe2(ends, O_CLOEXEC) != 0)
        fail("cannot make a pipe: %s", strerror(errno));
}

static pid_t spawn_shell(const char *command, int input, int output) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawnattr_setpgroup(&attributes, family.group);
    pid_t pid;
    char *const arguments[] = {"sh", "-c", "--", (char *)command, NULL};
    int error = posix_spawn(&pid, "/bin/sh", &files, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error)
        fail("cannot start /bin/sh: %s", strerror(error));
    return pid;
}

static void kill_family(void) {
    if (!family.group)
        return;
    do // a child started just now by another thread is caught by the next round
        kill(-family.group, SIGKILL);
    while (waitpid(-family.group, NULL, 0) > 0 || errno == EINTR);
}

void children_begin(void) {
    prctl(PR_SET_CHILD_SUBREAPER, 1); // so that we can wait for grandchildren too
    signal(SIGCHLD, SIG_DFL);
    int ends[2];
    open_pipe(ends);
    family.group = spawn_shell("trap '' HUP INT TERM; read -r _; kill -s KILL 0", ends[0], ends[0]);
    family.lifeline = ends[1];
    close(ends[0]);
    on_abrupt_exit(kill_family);
}

void children_end(void) {
    kill_family();
    close(family.lifeline);
    family.group = 0;
}

static double chosen_timeout(void) {
    const char *setting = getenv("WANDER_TIMEOUT");
    double seconds = USUAL_TIMEOUT;
    if (setting && *setting && !(parse_number(text_of(setting), &seconds) && seconds > 0))
        fail_usage("WANDER_TIMEOUT: found '%s', expected seconds above 0, or inf", setting);
    return seconds;
}

Child *child_start(const char *command, const char *name) {
    Child child = {.name = name, .timeout = chosen_timeout()};
    int input[2], output[2];
    open_pipe(input);
    open_pipe(output);
    child.pid = spawn_shell(command, input[0], output[1]);
    close(output[1]);
    child.its_input = input[0];
    child.to = input[1];
    child.from = output[0];
    fcntl(child.to, F_SETFL, O_NONBLOCK);
    fcntl(child.from, F_SETFL, O_NONBLOCK);
    return COPY(&child, 1);
}

static bool ends_within(const Child *child, double seconds, int *status) {
    double deadline = now() + seconds;
    while (waitpid(child->pid, status, WNOHANG) == 0) {
        if (now() >= deadline)
            return false;
        poll(NULL, 0, 1);
    }
    return true;
}

void child_stop(Child *child) {
    close(child->to);
    ends_within(child, GRACE, &(int){0});
    close(child->its_input);
    close(child->from);
    free(child->request.bytes);
    free(child->sent.bytes);
    free(child->received.bytes);
    free(child);
}

void child_fail(const Child *child, const char *format, ...) {
    char cause[sizeof(Failure)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    Text sent = buffer_text(&child->sent), request = {0};
    while (sent.length)
        request = text_cut(&sent, '\n');
    if (!request.length)
        fail("%s: while starting: %s", child->name, cause);
    fail("%s: in answer to '%.*s': %s", child->name, SHOWN(request), cause);
}

static Text unread(const Child *child) {
    return text_from(buffer_text(&child->received), child->consumed);
}

static _Noreturn void fail_ended(const Child *child, int status) {
    const char *lead = unread(child).length ? ", after the unfinished line: " : "";
    if (WIFSIGNALED(status))
        child_fail(child, "the simulator was killed by signal %d (%s)%s%.*s", WTERMSIG(status),
                   strsignal(WTERMSIG(status)), lead, SHOWN(unread(child)));
    child_fail(child, "the simulator exited with status %d%s%.*s", WEXITSTATUS(status), lead,
               SHOWN(unread(child)));
}

static _Noreturn void fail_stalled(const Child *child) {
    int waiting = 0;
    ioctl(child->its_input, FIONREAD, &waiting);
    child_fail(child, "the simulator %s for %g s; %sWANDER_TIMEOUT sets how long to wait",
               waiting ? "read nothing" : "finished no line", child->timeout,
               waiting ? "" : "it must flush each line and must not buffer its input, and ");
}

// Sleeps until the descriptor is ready. A child's own children may keep its pipe open after it
// ends.
static void await(const Child *child, struct pollfd wanted, double since) {
    while (poll(&wanted, 1, POLL_MILLISECONDS) <= 0 || now() - since > child->timeout) {
        int status = 0;
        if (ends_within(child, 0, &status))
            fail_ended(child, status);
        if (now() - since > child->timeout)
            fail_stalled(child);
    }
}

Buffer *child_request(Child *child) {
    return &child->request;
}

static void send_request(Child *child) {
    if (unread(child).length)
        child_fail(child, "found the extra output '%.*s', expected one line",
                   SHOWN(text_trim(unread(child))));
    Buffer spare = child->sent;
    child->sent = child->request;
    child->request = spare;
    child->request.length = child->received.length = child->consumed = 0;
    for (Text rest = buffer_text(&child->sent); rest.length;) {
        ssize_t written = write(child->to, rest.bytes, rest.length);
        if (written > 0)
            rest = text_from(rest, (size_t)written);
        else
            await(child, (struct pollfd){child->to, POLLOUT, 0}, now());
    }
}

// Staying awake only wastes time if the child is slow or needs our processor, so each time that it
// fails it is put off for twice as long.
static ssize_t read_awake(Child *child, char *room, double since) {
    if (child->rests) {
        child->rests--;
        return -1;
    }
    ssize_t count;
    while ((count = read(child->from, room, READ_BYTES)) < 0 && now() - since < SECONDS_AWAKE)
        continue;
    child->rests = count < 0 ? child->next_rests : 0;
    child->next_rests =
        count < 0 ? MIN(2 * child->next_rests + 1, MOST_RESTS) : child->next_rests / 2;
    return count;
}

static void receive(Child *child, double since) {
    char *room = buffer_room(&child->received, READ_BYTES);
    ssize_t count = read_awake(child, room, since);
    while (count < 0) {
        await(child, (struct pollfd){child->from, POLLIN, 0}, since);
        count = read(child->from, room, READ_BYTES);
    }
    child->received.length += (size_t)count;
    int status = 0;
    if (count == 0 && ends_within(child, GRACE, &status))
        fail_ended(child, status);
    if (count == 0)
        child_fail(child, "the simulator closed its output");
}

Text child_line(Child *child) {
    if (child->request.length)
        send_request(child);
    double since = now();
    for (size_t searched = 0;; receive(child, since)) {
        Text line = unread(child);
        const char *end = memchr(line.bytes + searched, '\n', line.length - searched);
        if (end) {
            line.length = (size_t)(end - line.bytes);
            child->consumed += line.length + 1;
            line.length -= text_ends(line, "\r");
            return line;
        }
        searched = line.length;
        if (searched > MOST_LINE_BYTES)
            child_fail(child, "found a line of over %d MiB, which begins '%.*s'",
                       MOST_LINE_BYTES >> 20, SHOWN(line));
    }
}
