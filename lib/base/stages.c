// Ordered parallel work: every thread finishes the oldest job if it can, and else starts a new one.
#include "base/parallel.h"

#include "base/error.h"
#include "base/memory.h"

#include <pthread.h>

typedef struct {
    const Stages *stages;
    void *job;
    bool fetched, ready, failed;
    Failure failure;
} Slot;

typedef struct {
    const Stages *stages;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    Slot *slots;
    size_t slot_count, started, finished;
    bool fetching, finishing, exhausted;
} Ring;

static void fetch_job(void *context) {
    Slot *slot = context;
    slot->fetched = slot->stages->fetch(slot->stages->context, slot->job);
}

static void work_job(void *context) {
    Slot *slot = context;
    slot->stages->work(slot->stages->context, slot->job);
}

static void start_next(Ring *ring) {
    Slot *slot = &ring->slots[ring->started++ % ring->slot_count];
    ring->fetching = true;
    pthread_mutex_unlock(&ring->lock);
    slot->fetched = false;
    slot->failed = !attempt(fetch_job, slot, &slot->failure);

    pthread_mutex_lock(&ring->lock);
    ring->fetching = false;
    ring->exhausted = !slot->fetched;
    pthread_cond_broadcast(&ring->changed);
    pthread_mutex_unlock(&ring->lock);
    if (slot->fetched)
        slot->failed = !attempt(work_job, slot, &slot->failure);

    pthread_mutex_lock(&ring->lock);
    slot->ready = true;
}

static void finish_oldest(Ring *ring, Slot *slot) {
    ring->finishing = true;
    pthread_mutex_unlock(&ring->lock);
    if (slot->failed)
        fail_with(&slot->failure);
    if (slot->fetched)
        ring->stages->finish(ring->stages->context, slot->job);
    pthread_mutex_lock(&ring->lock);
    slot->ready = ring->finishing = false;
    ring->finished++;
    pthread_cond_broadcast(&ring->changed);
}

static void serve(void *context, size_t index, size_t worker) {
    (void)index, (void)worker;
    Ring *ring = context;
    pthread_mutex_lock(&ring->lock);
    while (!ring->exhausted || ring->finished < ring->started) {
        Slot *oldest = &ring->slots[ring->finished % ring->slot_count];
        bool has_room = ring->started - ring->finished < ring->slot_count;
        if (oldest->ready && !ring->finishing)
            finish_oldest(ring, oldest);
        else if (has_room && !ring->fetching && !ring->exhausted)
            start_next(ring);
        else
            pthread_cond_wait(&ring->changed, &ring->lock);
    }
    pthread_mutex_unlock(&ring->lock);
}

void parallel_stages(const Stages *stages) {
    size_t threads = parallel_threads();
    Ring ring = {.stages = stages,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .changed = PTHREAD_COND_INITIALIZER,
                 .slot_count = threads == 1 ? 1 : 2 * threads};
    ring.slots = NEW(Slot, ring.slot_count);
    for (size_t i = 0; i < ring.slot_count; i++) // padded, so that no two share a cache line
        ring.slots[i] = (Slot){.stages = stages, .job = NEW(char, stages->job_size + 64)};
    parallel_for(threads, serve, &ring);
    for (size_t i = 0; i < ring.slot_count; i++) {
        if (stages->release)
            stages->release(ring.slots[i].job);
        free(ring.slots[i].job);
    }
    free(ring.slots);
}
