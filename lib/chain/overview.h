// What a finite world holds, and how far a log can be trusted.
#pragma once

#include "stream/writer.h"
#include "world/policy.h"

// states,pairs,pairs_seen_once,episodes,censored,unknown,unreachable,closed_classes. The last two
// are for a walk by `policy`.
void write_overview(Writer *writer, const Model *model, const Policy *policy, bool restart);

// state,probability,class,within
void write_stationary(Writer *writer, const Model *model, const Policy *policy, bool restart);
