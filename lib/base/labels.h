// Any bytes, numbered from 0 in order of first appearance. Empty when zeroed.
#pragma once

#include "base/map.h"
#include "base/nearest.h"
#include "base/text.h"

typedef struct {
    uint32_t count;
    uint32_t numbered, first_number; // so many labels count up from that, and are not in `ids`
    Map ids;
    Buffer bytes;
    size_t *ends, capacity;
} Labels;

// Text with its hash, which any thread can prepare ahead of a look-up. A label of up to seven
// bytes is its own hash, so finding one never reads its text.
typedef struct {
    Text text;
    uint64_t hash;
} LabelKey;

enum { SHORT_LABEL = 7 };

uint64_t hash_text(Text text);

static inline LabelKey label_key(Text text) {
    if (text.length > SHORT_LABEL)
        return (LabelKey){text, hash_text(text) | 1ULL << 63};
    uint64_t packed = (uint64_t)text.length << 56;
    for (size_t i = 0; i < text.length; i++)
        packed |= (uint64_t)(unsigned char)text.bytes[i] << 8 * i;
    return (LabelKey){text, packed};
}

// Valid until the next label is added.
static inline Text labels_text(const Labels *labels, uint32_t id) {
    size_t start = id ? labels->ends[id - 1] : 0;
    return (Text){labels->bytes.bytes + start, labels->ends[id] - start};
}

uint32_t labels_find_key(const Labels *labels, LabelKey key); // NONE if absent
uint32_t labels_add_slowly(Labels *labels, LabelKey key);

// Returns the label's id, old or new.
static inline uint32_t labels_add_key(Labels *labels, LabelKey key) {
    uint32_t id = key.text.length <= SHORT_LABEL ? map_find(&labels->ids, key.hash) : NONE;
    return id != NONE ? id : labels_add_slowly(labels, key);
}

static inline uint32_t labels_find(const Labels *labels, Text text) {
    return labels_find_key(labels, label_key(text));
}

static inline uint32_t labels_add(Labels *labels, Text text) {
    return labels_add_key(labels, label_key(text));
}

void labels_expect_text(const Labels *labels, uint64_t later_hash, uint64_t sooner_hash);

// For a loop over `left` keys that lie `stride` bytes apart, now at `key`: fetches from memory what
// some coming ones will need. The processor would drop most such requests if they came in a burst.
INLINED void labels_expect(const Labels *labels, const LabelKey *key, size_t stride, size_t left) {
    enum { STAGE = 6 };
    if (labels->ids.count <= SMALL_MAP || left <= 3 * STAGE)
        return;
    const char *hash = (const char *)&key->hash;
    map_prefetch(&labels->ids, *(const uint64_t *)(hash + stride * 3 * STAGE));
    if (key->text.length > SHORT_LABEL)
        labels_expect_text(labels, *(const uint64_t *)(hash + stride * 2 * STAGE),
                           *(const uint64_t *)(hash + stride * STAGE));
}

uint32_t labels_add_integer(Labels *labels, int64_t number);

// The labels `first`, `first` + 1 and so on, made far faster than by adding each. More may follow.
Labels labels_numbered(uint32_t first, size_t count);

// For nearest_hint. It borrows from `labels`.
Nearest labels_nearest(const Labels *labels, Text typed);

Labels labels_copy(const Labels *labels);
void labels_free(Labels *labels);
