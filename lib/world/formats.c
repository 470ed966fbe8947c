#include "world/formats.h"

Model *format_read(Source *source, const char *path) {
    (void)source, (void)path;
    return NULL;
}
