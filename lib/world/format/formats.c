// Every format. To add one, define its Format in a file of its own and name it here.
#include "world/format/formats.h"

#define EACH_FORMAT(X)                                                                             \
    X(drawing_format)                                                                              \
    X(explicit_format)                                                                             \
    X(drn_format)

#define DECLARED(format) extern const Format format;
#define LISTED(format) &(format),

EACH_FORMAT(DECLARED)
static const Format *const formats[] = {EACH_FORMAT(LISTED) NULL};

char *path_stem(const char *path, Text ending) {
    Text stem = text_of(path);
    stem.length -= text_ends(stem, ".gz") ? strlen(".gz") : 0;
    if (stem.length < ending.length ||
        !text_equal(text_from(stem, stem.length - ending.length), ending))
        return NULL;
    return text_copy((Text){stem.bytes, stem.length - ending.length});
}

static bool is_named_as(const Format *format, const char *path) {
    char *stem = NULL;
    for (Text rest = text_of(format->endings); rest.length && !stem;)
        stem = path_stem(path, text_word(&rest));
    bool found = stem != NULL;
    free(stem);
    return found;
}

Model *format_read(Source *source, const char *path) {
    for (const Format *const *format = formats; *format; format++)
        if ((*format)->recognises(source))
            return (*format)->read(source, path);
    for (const Format *const *format = formats; *format; format++)
        if (is_named_as(*format, path))
            return (*format)->read(source, path);
    return NULL;
}
