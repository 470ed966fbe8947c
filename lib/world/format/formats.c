#include "world/format/formats.h"

#include "world/format/checker.h"
#include "world/maze.h"

typedef struct {
    const char *ending; // of a file's name, for when its content is not recognised
    bool (*recognises)(Source *source);
    Model *(*read)(Source *source, const char *path);
} Format;

static Model *read_drawing(Source *source, const char *path) {
    (void)path;
    return maze_model(maze_read(source), USUAL_SLIP, source_name(source));
}

static const Format formats[] = {
    {".maze", maze_recognises, read_drawing},
    {".tra", explicit_recognises, explicit_read},
    {".pexp", explicit_recognises, explicit_read},
    {".drn", drn_recognises, drn_read},
};

Model *format_read(Source *source, const char *path) {
    Text name = text_of(path);
    name.length -= text_ends(name, ".gz") ? 3 : 0;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].recognises(source))
            return formats[i].read(source, path);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (text_ends(name, formats[i].ending))
            return formats[i].read(source, path);
    return NULL;
}
