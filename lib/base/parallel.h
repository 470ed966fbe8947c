// Work shared among threads. Cut it into pieces that do not depend on the thread count, and the
// results will not either. A call made from inside parallel work runs on its own thread alone.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MOST_THREADS = 1024 };

// 0 means every processor that this process may use. Call before any parallel work.
void parallel_use(size_t threads);
size_t parallel_threads(void);

// Calls `body` once for each index below `count`, handing indices out in rising order. `worker` is
// below parallel_threads(), and no two calls that overlap share one. A round costs about a
// microsecond while the threads are warm.
void parallel_for(size_t count, void (*body)(void *context, size_t index, size_t worker),
                  void *context);

// A stream of jobs, worked in parallel and finished in order. A failure in `fetch` or `work` is
// raised when that job's turn to finish comes, so it is the same at any thread count.
typedef struct {
    void *context;
    size_t job_size; // jobs start zeroed, and are used again with whatever buffers they hold
    bool (*fetch)(void *context, void *job); // one at a time; false when there is no more
    void (*work)(void *context, void *job);
    void (*finish)(void *context, void *job); // one at a time, in the order fetched
    void (*release)(void *job);               // frees a job's buffers; may be null
} Stages;

void parallel_stages(const Stages *stages);
