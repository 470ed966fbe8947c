#include "cli/display.h"

#include "base/clock.h"
#include "base/progress.h"

#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const double FIRST_DELAY = 1, REDRAW_DELAY = 0.2;

static struct {
    pthread_mutex_t lock;
    const char *tool, *task;
    double next_draw, task_began, done_at_first;
    bool showing;
} display = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void print_amount(FILE *line, double amount) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    size_t prefix = 0;
    for (; amount >= 999.5 && prefix < 4; prefix++)
        amount /= 1000;
    fprintf(line, "%.3g%s", amount, prefixes[prefix]);
}

static void print_duration(FILE *line, double seconds) {
    if (seconds < 100)
        fprintf(line, "%.0f s", ceil(seconds));
    else if (seconds < 6000)
        fprintf(line, "%.0f min", seconds / 60);
    else
        fprintf(line, "%.3g h", seconds / 3600);
}

static void describe(FILE *line, const Progress *progress, double time) {
    double rate = (progress->done - display.done_at_first) / (time - display.task_began);
    fprintf(line, "%s: %s: ", display.tool, progress->task);
    print_amount(line, progress->done);
    fprintf(line, " %s", progress->unit);
    if (rate > 0) {
        fputs(", ", line);
        print_amount(line, rate);
        fputs("/s", line);
    }
    if (progress->residual > 0)
        fprintf(line, ", residual %.2g", progress->residual);
    if (rate > 0 && progress->total >= progress->done) {
        fprintf(line, ", %.0f%%, ", floor(100 * progress->done / progress->total));
        print_duration(line, (progress->total - progress->done) / rate);
        fputs(" left", line);
    }
}

static void draw(const Progress *progress, double time) {
    char text[200] = "";
    FILE *line = fmemopen(text, sizeof text - 1, "w");
    if (!line)
        return;
    describe(line, progress, time);
    fclose(line);
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", window.ws_col - 1, text); // a wrapped line cannot be redrawn
    display.showing = true;
}

static void listen(const Progress *progress) {
    pthread_mutex_lock(&display.lock);
    double time = now();
    if (!progress) {
        if (display.showing)
            fputs("\r\033[K", stderr);
        display.showing = false;
        display.next_draw = fmax(display.next_draw, time + REDRAW_DELAY);
    } else if (progress->task != display.task || progress->done < display.done_at_first) {
        display.task = progress->task;
        display.task_began = time;
        display.done_at_first = progress->done;
    }
    if (progress && time >= display.next_draw) {
        draw(progress, time);
        display.next_draw = time + REDRAW_DELAY;
    }
    pthread_mutex_unlock(&display.lock);
}

void display_start(const char *tool) {
    // A job in the background must not write over its shell.
    if (!isatty(STDERR_FILENO) || tcgetpgrp(STDERR_FILENO) != getpgrp())
        return;
    display.tool = tool;
    display.next_draw = now() + FIRST_DELAY;
    progress_listen(listen);
}
