// Which columns of a table play which role.
#pragma once

#include "stream/columns.h"

typedef enum {
    ROLE_STATE,
    ROLE_ACTION,
    ROLE_NEXT_STATE,
    ROLE_REWARD,
    ROLE_PROBABILITY,
    ROLE_COUNT,
    ROLE_DONE,
    ROLE_TRUNCATED,
    ROLE_TRIAL,
    ROLE_EPISODE,
    ROLE_STEP,
    ROLE_START,
    ROLES
} Role;

typedef struct {
    Reader *reader;
    ColumnSet sets[ROLES]; // labels and ids may take several columns
    size_t column[ROLES];  // the first of each set, or NO_COLUMN
    ColumnSet parts, ids;  // of state, action and next state together; of trial and episode
    bool *is_used;         // for each column
    bool mapped[ROLES];    // the user has spoken, perhaps to say that there is none
} Schema;

// `map` is --map's value, or null. A table without a state is a failure.
Schema schema_find(Reader *reader, const char *map);
void schema_free(Schema *schema);

static inline bool schema_has(const Schema *schema, Role role) {
    return schema->column[role] != NO_COLUMN;
}

// Whether the role is dotted or several columns, and the first rows hold numbers there.
bool schema_is_vector(const Schema *schema, Role role);

// The first named column from `column` on that has no role, or NO_COLUMN.
size_t schema_next_unused(const Schema *schema, size_t column);

// Fails if the role has no column, yet one that is unused looks meant for it.
void schema_refuse_misspelt(const Schema *schema, Role role, bool takes_map);

// One label from the parts of a role: a lone part as it is, or several joined by '+' in `scratch`.
Text join_label(const Text *parts, size_t count, Buffer *scratch);
Text schema_label(const Schema *schema, const Row *row, Role role, Buffer *scratch);
