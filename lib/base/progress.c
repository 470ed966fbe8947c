#include "base/progress.h"

#include <stddef.h>

static void (*current_listener)(const Progress *);

void progress_listen(void (*listener)(const Progress *)) {
    current_listener = listener;
}

void progress_report(Progress progress) {
    if (current_listener)
        current_listener(&progress);
}

void progress_end(void) {
    if (current_listener)
        current_listener(NULL);
}
