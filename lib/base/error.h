// Failures and notes. Nothing in wander can go on after a failure, so one ends the process.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

enum { STATUS_FAILURE = 1, STATUS_USAGE = 2 };

// Names the tool that messages speak for. A quiet tool prints no notes.
void report_as(const char *tool, bool quiet);

// Each prints one line to standard error, with control characters escaped.
void note(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void fail_usage(const char *format, ...) PRINTF_LIKE(1);

typedef struct {
    const char *file;
    uint64_t line;
} Place;

// "FILE:LINE: ..."
_Noreturn void fail_at(Place place, const char *format, ...) PRINTF_LIKE(2);

// Runs `cleanup` if the process ends by a failure or a signal. It must be async-signal-safe.
void on_abrupt_exit(void (*cleanup)(void));

typedef struct {
    int status;
    char message[1024]; // if empty, the process ends without a word
} Failure;

// Runs `work`, and returns false if it failed on this thread. What it allocated is lost, so this
// only puts a failure off, as parallel work does to report the first one in input order.
bool attempt(void (*work)(void *context), void *context, Failure *failure)
    __attribute__((warn_unused_result));
_Noreturn void fail_with(const Failure *failure);
