#include "base/parallel.h"

#include "base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>

enum { YIELDS_BEFORE_SLEEP = 200, STACK_BYTES = 2 << 20 };

typedef struct {
    void (*body)(void *, size_t, size_t);
    void *context;
    size_t count;
    atomic_size_t next_index, next_worker;
} Round;

// A helper that wakes late finds no round open, so the caller never waits for one to be scheduled.
static struct {
    pthread_mutex_t lock;
    pthread_cond_t opened, drained;
    size_t threads, helpers;
    Round *round;
    atomic_size_t generation, busy;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .opened = PTHREAD_COND_INITIALIZER,
          .drained = PTHREAD_COND_INITIALIZER,
          .threads = 1};

static _Thread_local bool inside_round;

void parallel_use(size_t threads) {
    cpu_set_t allowed;
    if (threads == 0)
        threads = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    pool.threads = MIN(threads, MOST_THREADS);
}

size_t parallel_threads(void) {
    return pool.threads;
}

static void take_part(Round *round) {
    size_t worker = round->next_worker++;
    if (worker >= pool.threads)
        return;
    inside_round = true;
    for (size_t index; (index = round->next_index++) < round->count;)
        round->body(round->context, index, worker);
    inside_round = false;
}

static void *help(void *unused) {
    for (size_t seen = 0;;) {
        for (int i = 0; i < YIELDS_BEFORE_SLEEP && pool.generation == seen; i++)
            sched_yield();
        pthread_mutex_lock(&pool.lock);
        while (pool.generation == seen)
            pthread_cond_wait(&pool.opened, &pool.lock);
        seen = pool.generation;
        Round *round = pool.round;
        pool.busy += round != NULL;
        pthread_mutex_unlock(&pool.lock);
        if (!round)
            continue;
        take_part(round);
        pthread_mutex_lock(&pool.lock);
        if (--pool.busy == 0)
            pthread_cond_signal(&pool.drained);
        pthread_mutex_unlock(&pool.lock);
    }
    return unused;
}

// Where the system refuses a thread, the work is shared among fewer.
static void hire_helpers(size_t wanted) {
    for (; pool.helpers < wanted; pool.helpers++) {
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, STACK_BYTES);
        pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
        pthread_t thread;
        pthread_create(&thread, &attributes, help, NULL);
        pthread_attr_destroy(&attributes);
    }
}

static void publish(Round *round) {
    pthread_mutex_lock(&pool.lock);
    pool.round = round;
    if (round) {
        pool.generation++;
        pthread_cond_broadcast(&pool.opened);
    }
    pthread_mutex_unlock(&pool.lock);
}

void parallel_for(size_t count, void (*body)(void *, size_t, size_t), void *context) {
    if (count < 2 || pool.threads < 2 || inside_round) {
        for (size_t index = 0; index < count; index++)
            body(context, index, 0);
        return;
    }
    Round round = {.body = body, .context = context, .count = count};
    hire_helpers(MIN(count, pool.threads) - 1);
    publish(&round);
    take_part(&round);
    publish(NULL);
    for (int i = 0; i < YIELDS_BEFORE_SLEEP && pool.busy; i++)
        sched_yield();
    pthread_mutex_lock(&pool.lock);
    while (pool.busy)
        pthread_cond_wait(&pool.drained, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}
