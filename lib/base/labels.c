#include "base/labels.h"

#include "base/error.h"
#include "base/number.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_text(Text text) {
    return XXH3_64bits(text.bytes, text.length);
}

static uint32_t find_numbered(const Labels *labels, Text text) {
    uint64_t number;
    if (!parse_count(text, &number) || number - labels->first_number >= labels->numbered)
        return NONE;
    uint32_t id = (uint32_t)(number - labels->first_number);
    return text_equal(labels_text(labels, id), text) ? id : NONE; // 07 is not 7
}

// Long labels whose hashes collide take the next hash that is free. Leaves that one in `key`.
static inline uint32_t locate(const Labels *labels, LabelKey *key) {
    uint32_t id = labels->numbered ? find_numbered(labels, key->text) : NONE;
    if (id != NONE)
        return id;
    for (;; key->hash = (key->hash + 1) | 1ULL << 63) {
        id = map_find(&labels->ids, key->hash);
        if (id == NONE || key->text.length <= SHORT_LABEL ||
            text_equal(labels_text(labels, id), key->text))
            return id;
    }
}

uint32_t labels_find_key(const Labels *labels, LabelKey key) {
    return locate(labels, &key);
}

static void check_count(size_t count) {
    if (count > INT32_MAX)
        fail("there are more than %d distinct labels", INT32_MAX);
}

uint32_t labels_add_slowly(Labels *labels, LabelKey key) {
    uint32_t id = locate(labels, &key);
    if (id != NONE)
        return id;
    check_count((size_t)labels->count + 1);
    buffer_append(&labels->bytes, key.text);
    RESERVE(labels->ends, labels->capacity, (size_t)labels->count + 1);
    labels->ends[labels->count] = labels->bytes.length;
    return map_intern(&labels->ids, key.hash, labels->count++);
}

// A long label's slot leads to its place, and that to its text.
void labels_expect_text(const Labels *labels, uint64_t later_hash, uint64_t sooner_hash) {
    uint32_t later = map_find(&labels->ids, later_hash),
             sooner = map_find(&labels->ids, sooner_hash);
    if (later != NONE)
        __builtin_prefetch(&labels->ends[later]);
    if (sooner != NONE) {
        Text text = labels_text(labels, sooner);
        __builtin_prefetch(text.bytes);
        __builtin_prefetch(text.bytes + text.length);
    }
}

uint32_t labels_add_integer(Labels *labels, int64_t number) {
    char digits[NUMBER_ROOM];
    return labels_add(labels, (Text){digits, format_integer(number, digits)});
}

Labels labels_numbered(uint32_t first, size_t count) {
    check_count(count);
    Labels labels = {.count = (uint32_t)count, .numbered = (uint32_t)count, .first_number = first};
    RESERVE(labels.ends, labels.capacity, count);
    for (size_t id = 0; id < count; id++)
        labels.ends[id] = labels.bytes.length +=
            format_integer((int64_t)(first + id), buffer_room(&labels.bytes, NUMBER_ROOM));
    return labels;
}

Labels labels_copy(const Labels *labels) {
    Labels copy = labels_numbered(labels->first_number, labels->numbered);
    for (uint32_t id = copy.count; id < labels->count; id++)
        labels_add(&copy, labels_text(labels, id));
    return copy;
}

Nearest labels_nearest(const Labels *labels, Text typed) {
    Nearest nearest = {.typed = typed};
    for (uint32_t id = 0; id < labels->count; id++)
        nearest_offer(&nearest, labels_text(labels, id));
    return nearest;
}

void labels_free(Labels *labels) {
    map_free(&labels->ids);
    free(labels->bytes.bytes);
    free(labels->ends);
    *labels = (Labels){0};
}
