// What trials recorded, as rows.
#pragma once

#include "agent/census.h"

// Labels as CSV fields, each with its comma, ready to be copied.
typedef struct {
    Buffer text;
    size_t *first;
    size_t longest;
} Fields;

typedef struct {
    const Experiment *experiment;
    Fields states, actions;
    Fields outcomes;                  // from state to reward, if the world is finite and small
    size_t state_width, action_width; // 0 for labels
} Printer;

// Also writes the header.
Printer printer_open(const Experiment *experiment, Writer *writer);
void printer_close(Printer *printer);

// Transitions, trials or visits. On any thread.
void print_harvest(const Printer *printer, const Course *course, const Harvest *harvest,
                   Buffer *rows);

void print_counts(const Printer *printer, const Census *census, Writer *writer);
void print_policy(const Course *course, void *agent, Writer *writer);
