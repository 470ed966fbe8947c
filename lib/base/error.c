#include "base/error.h"

#include "base/progress.h"
#include "base/text.h"

#include <assert.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    jmp_buf resume;
    Failure *failure;
} Trap;

enum { MOST_CLEANUPS = 8 };

static const char *tool_name = "wander";
static bool notes_muted;
static void (*_Atomic cleanups[MOST_CLEANUPS])(void);
static pthread_mutex_t cleanups_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local Trap *trap;

void report_as(const char *tool, bool quiet) {
    tool_name = tool;
    notes_muted = quiet;
}

static void print_line(const char *message) {
    char shown[ESCAPE_GROWTH * sizeof(Failure)];
    size_t length = text_escape(text_of(message), shown);
    progress_end();
    fprintf(stderr, "%s: %.*s\n", tool_name, (int)length, shown);
}

static void run_cleanups(void) {
    for (size_t i = 0; i < MOST_CLEANUPS && cleanups[i]; i++)
        cleanups[i]();
}

static void die_of_signal(int number) {
    run_cleanups();
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_signals(void) {
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        struct sigaction action;
        sigaction(fatal[i], NULL, &action);
        if (action.sa_handler == SIG_DFL) // nohup's choice stands
            sigaction(fatal[i], &(struct sigaction){.sa_handler = die_of_signal}, NULL);
    }
}

void on_abrupt_exit(void (*cleanup)(void)) {
    pthread_mutex_lock(&cleanups_lock);
    size_t i = 0;
    while (cleanups[i] && cleanups[i] != cleanup)
        i++;
    assert(i + 1 < MOST_CLEANUPS);
    cleanups[i] = cleanup;
    catch_signals();
    pthread_mutex_unlock(&cleanups_lock);
}

bool attempt(void (*work)(void *), void *context, Failure *failure) {
    Trap *outer = trap, inner = {.failure = failure};
    trap = &inner;
    if (setjmp(inner.resume)) {
        trap = outer;
        return false;
    }
    work(context);
    trap = outer;
    return true;
}

void fail_with(const Failure *failure) {
    if (trap) {
        *trap->failure = *failure;
        longjmp(trap->resume, 1);
    }
    static pthread_mutex_t first_to_fail = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&first_to_fail);
    if (failure->message[0])
        print_line(failure->message);
    run_cleanups();
    _exit(failure->status); // other threads may still be at work
}

#define FORMAT_MESSAGE(failure, format)                                                            \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf((failure).message, sizeof(failure).message, format, arguments);                  \
        va_end(arguments);                                                                         \
    } while (0)

void note(const char *format, ...) {
    Failure remark;
    FORMAT_MESSAGE(remark, format);
    if (!notes_muted)
        print_line(remark.message);
}

void fail(const char *format, ...) {
    Failure failure = {.status = STATUS_FAILURE};
    FORMAT_MESSAGE(failure, format);
    fail_with(&failure);
}

void fail_usage(const char *format, ...) {
    Failure failure = {.status = STATUS_USAGE};
    FORMAT_MESSAGE(failure, format);
    fail_with(&failure);
}

void fail_at(Place place, const char *format, ...) {
    Failure cause;
    FORMAT_MESSAGE(cause, format);
    fail("%s:%ju: %s", place.file, (uintmax_t)place.line, cause.message);
}
