#include "base/labels.h"

#include "base/error.h"
#include "base/number.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_text(Text text) {
    return XXH3_64bits(text.bytes, text.length);
}

// Long labels whose hashes collide take the next hash that is free. Leaves that one in `key`.
static inline uint32_t locate(const Labels *labels, LabelKey *key) {
    for (;; key->hash = (key->hash + 1) | 1ULL << 63) {
        uint32_t id = map_find(&labels->ids, key->hash);
        if (id == NONE || key->text.length <= SHORT_LABEL ||
            text_equal(labels_text(labels, id), key->text))
            return id;
    }
}

uint32_t labels_find_key(const Labels *labels, LabelKey key) {
    return locate(labels, &key);
}

uint32_t labels_add_slowly(Labels *labels, LabelKey key) {
    uint32_t id = locate(labels, &key);
    if (id != NONE)
        return id;
    if (labels->count == INT32_MAX)
        fail("there are more than %d distinct labels", INT32_MAX);
    buffer_append(&labels->bytes, key.text);
    RESERVE(labels->ends, labels->capacity, (size_t)labels->count + 1);
    labels->ends[labels->count] = labels->bytes.length;
    return map_intern(&labels->ids, key.hash, labels->count++);
}

uint32_t labels_add_integer(Labels *labels, int64_t number) {
    char digits[NUMBER_ROOM];
    return labels_add(labels, (Text){digits, format_integer(number, digits)});
}

Labels labels_copy(const Labels *labels) {
    Labels copy = {0};
    for (uint32_t id = 0; id < labels->count; id++)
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
