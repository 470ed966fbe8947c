// Allocation that never returns null. Everything is released with free().
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// Zeroed. Large arrays get their pages as they are first touched.
#define NEW(Type, count) ((Type *)allocate(count, sizeof(Type)))
#define COPY(array, count) duplicate(array, count, sizeof *(array))
#define RESIZE(array, count) ((array) = reallocate(array, count, sizeof *(array)))

// Makes room for `needed` elements, at least doubling. New elements are not zeroed.
#define RESERVE(array, capacity, needed)                                                           \
    ((size_t)(needed) > (capacity)                                                                 \
         ? (void)((capacity) = MAX((size_t)(needed), 2 * (capacity)), RESIZE(array, capacity))     \
         : (void)0)

#define ALLOCATOR __attribute__((returns_nonnull, warn_unused_result))
void *allocate(size_t count, size_t size) ALLOCATOR;
void *reallocate(void *array, size_t count, size_t size) ALLOCATOR;
void *duplicate(const void *array, size_t count, size_t size) ALLOCATOR;

// The bytes that this process can hope for: the machine's memory, or its ulimit if that is less.
size_t memory_limit(void);
