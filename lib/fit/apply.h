// fitq --apply, for either kind of policy. Each batch is decided and packed on its own thread.
#pragma once

#include "base/labels.h"
#include "stream/reader.h"
#include "stream/writer.h"

typedef struct {
    void *context;
    const Labels *action_names; // the dimensions of an action; none if it is a label
    size_t query_size;          // a multiple of 8

    // All run on any thread. `ask` takes from a row what the policy needs of it.
    void (*ask)(const void *context, const Row *row, void *query);
    // Completes `count` queries that stand `stride` bytes apart; may be null.
    void (*answer)(const void *context, void *queries, size_t stride, size_t count);
    // Adds the action and the value. Where the policy has none, they are empty and it returns
    // false.
    bool (*put)(const void *context, const void *query, Buffer *row);
} Adviser;

// Copies every row of `states`, with the adviser's fields added.
void apply_adviser(const Adviser *adviser, Reader *states, Writer *out);

// Header fields: "stem.x,stem.y", or the bare stem if there are no names.
void put_dotted_names(Buffer *row, const char *stem, const Labels *names);
