// Long work says here how far it has got. Whether anything shows is up to the listener.
#pragma once

typedef struct {
    const char *task; // such as "reading"; a new pointer starts a new rate and estimate
    const char *unit; // such as "rows"
    double done;
    double total;    // 0 if unknown
    double residual; // of an iteration; 0 if there is none
} Progress;

// Call from any thread, up to some thousands of times a second.
void progress_report(Progress progress);

// Takes the display away, before anything else is written to the terminal.
void progress_end(void);

// The listener is given null for progress_end. Set it before any thread starts.
void progress_listen(void (*listener)(const Progress *progress));
