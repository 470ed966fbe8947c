// The strategies that are more than a row of the table to the trial loop.
#pragma once

#include "agent/agent.h"
#include "world/policy.h"

// On labelled actions these have no agent: the loop makes their choices itself.
extern const Strategy ras_strategy, ldas_strategy;

// Follows a policy that fitq fitted to vectors. The text of its Spec is the file's path.
extern const Strategy fitted_strategy;

// Follows a table's policy. It has no `configure`: follow_policy stands for that, and borrows.
extern const Strategy follow_strategy;
void *follow_policy(const Policy *policy, const Model *shape);
