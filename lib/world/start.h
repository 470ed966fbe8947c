// --from and --start, for a finite world.
#pragma once

#include "world/model.h"

// Replaces the model's start with the state `from`, or else with the file at `path`, if either is
// not null. The file is state[,probability]; without that column its rows weigh the same.
void model_override_start(Model *model, const char *from, const char *path);
