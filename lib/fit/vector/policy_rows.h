// What the writer and the reader of a fitted policy must agree on. None of it may change.
#pragma once

#include "fit/regressor/regressor.h"

#define POLICY_HEADER "item,name,value"
#define POLICY_FORMAT "wander-fitted-policy"
enum { POLICY_VERSION = 2 }; // the latest

// A row's item is one of these, or ITEM_PARAMETER plus a position in Regressor.items.
enum {
    ITEM_FORMAT,
    ITEM_REGRESSOR,
    ITEM_UNIT,
    ITEM_STATE,
    ITEM_CONTROL,
    ITEM_SCALE,
    ITEM_ACTION,
    ITEM_CANDIDATE,
    ITEM_MODEL,
    ITEM_CHECKSUM,
    ITEM_PARAMETER,
};

static const char *const policy_items[ITEM_PARAMETER] = {
    "format", "regressor", "unit",      "state", "control",
    "scale",  "action",    "candidate", "model", "checksum"};

// The checksum is of what rows mean, so that line endings, quoting and separators are free.
static inline uint64_t checksum_add(uint64_t checksum, uint64_t word) {
    return checksum * 0x9E3779B97F4A7C15 + mix_bits(word + 1);
}

static inline uint64_t checksum_row(uint64_t checksum, size_t item, Text name, double value) {
    uint64_t bits;
    value += 0.0; // never -0
    memcpy(&bits, &value, sizeof bits);
    checksum = checksum_add(checksum_add(checksum, item), bits);
    for (size_t i = 0; i < name.length; i++)
        checksum = checksum_add(checksum, (unsigned char)name.bytes[i]);
    return checksum;
}

static inline uint64_t checksum_parameter(uint64_t checksum, Parameter parameter) {
    uint32_t bits;
    parameter.value += 0.0F;
    memcpy(&bits, &parameter.value, sizeof bits);
    return checksum_add(checksum,
                        (uint64_t)parameter.item << 48 | (uint64_t)parameter.index << 32 | bits);
}

// 48 bits, which a double holds exactly.
static inline double checksum_value(uint64_t checksum) {
    return (double)(mix_bits(checksum) >> 16);
}
