// The one table, read as a model, as a log of labels or as a log of vectors.
#pragma once

#include "world/builder.h"
#include "world/table/step.h"

World table_read(Reader *reader, const WorldOptions *options);

// The rest is what the readers of each kind share.

Model *log_read(const Schema *schema, const WorldOptions *options);
Samples *samples_read(const Schema *schema, const WorldOptions *options);

// A row whose states and action are labels. Its step comes first, so a record may be read as one.
typedef struct {
    Step step;
    LabelKey keys[ROLE_NEXT_STATE + 1];
    Text parts[]; // of the roles that take several columns
} LabelledRow;

// The context of such a scan begins with this.
typedef struct {
    const Schema *schema;
    MissingRule missing;
    Builder *builder;
} Labelling;

// Runs `take` on batches of LabelledRow. It calls labelled_number to number their labels.
void labelled_scan(Labelling *labelling, void (*take)(void *context, const Batch *batch));
void labelled_number(Labelling *labelling, const Batch *batch);
