#include "base/memory.h"

#include "base/error.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LARGE = 4 << 20 };

size_t memory_limit(void) {
    size_t physical = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 ? MIN(physical, limit.rlim_cur) : physical;
}

static _Noreturn void fail_memory(double bytes) {
    fail("out of memory: %.0f MB more were needed, and the limit is %.0f MB in all", bytes / 1e6,
         (double)memory_limit() / 1e6);
}

// The kernel would promise more than it has, and kill the process later without a word.
static size_t checked_bytes(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || (bytes >= LARGE && bytes > memory_limit()))
        fail_memory((double)count * (double)size);
    return bytes ? bytes : 1;
}

// Huge pages spare large arrays most of their page faults and TLB misses.
static void *obtained(char *memory, size_t bytes) {
    if (!memory)
        fail_memory((double)bytes);
    if (bytes >= LARGE) {
        size_t into_page = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
        madvise(memory - into_page, bytes + into_page, MADV_HUGEPAGE);
    }
    return memory;
}

void *allocate(size_t count, size_t size) {
    size_t bytes = checked_bytes(count, size);
    return obtained(calloc(1, bytes), bytes);
}

void *reallocate(void *array, size_t count, size_t size) {
    size_t bytes = checked_bytes(count, size);
    return obtained(realloc(array, bytes), bytes);
}

void *duplicate(const void *array, size_t count, size_t size) {
    void *copy = reallocate(NULL, count, size);
    return count ? memcpy(copy, array, count * size) : copy;
}
