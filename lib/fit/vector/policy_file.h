// A fitted policy as a table. wander-policy(5) gives the format.
#pragma once

#include "fit/vector/qfunction.h"
#include "stream/reader.h"
#include "stream/writer.h"

void fitted_policy_write(const QFunction *q, Writer *out);

// Whether the table is a fitted policy, not a policy for labels.
bool is_fitted_policy(const Reader *reader);

// Reads every row, and refuses a table that is not a fitted policy or is not as it was written.
QFunction *fitted_policy_read(Reader *reader);
QFunction *fitted_policy_open(const char *path);
