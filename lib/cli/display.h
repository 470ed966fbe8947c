// A line of progress on standard error, if that is a terminal, for work that passes a second.
#pragma once

void display_start(const char *tool);
