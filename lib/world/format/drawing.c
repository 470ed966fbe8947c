// A maze drawn in text. The '+' signs of its top line fix the columns of every other.
#include "world/maze.h"

#include "stream/reader.h"
#include "world/format/formats.h"

enum { MOST_DRAWING_BYTES = 256 << 20 };

typedef struct {
    const char *name;
    Text *lines;
    size_t *line_numbers, line_count;
    size_t *corners, corner_count;
} Drawing;

static Text trim_end(Text line) {
    Text trimmed = text_trim(line);
    return (Text){line.bytes,
                  trimmed.length ? (size_t)(trimmed.bytes - line.bytes) + trimmed.length : 0};
}

static Drawing split_drawing(Text text, const char *name) {
    Drawing drawing = {.name = name};
    for (size_t number = 1; text.length && drawing.line_count <= 2 * MOST_MAZE_SIDE + 1; number++) {
        Text line = trim_end(text_cut(&text, '\n'));
        if (!line.length)
            continue;
        RESIZE(drawing.lines, drawing.line_count + 1);
        RESIZE(drawing.line_numbers, drawing.line_count + 1);
        drawing.lines[drawing.line_count] = line;
        drawing.line_numbers[drawing.line_count++] = number;
    }
    if (drawing.line_count > 2 * MOST_MAZE_SIDE + 1)
        fail("%s: the maze is taller than the limit of %d cells", name, MOST_MAZE_SIDE);
    if (drawing.line_count < 3 || drawing.line_count % 2 == 0)
        fail("%s: found %zu lines, expected lines of walls and of cells in turn, with walls first "
             "and last",
             name, drawing.line_count);
    Text top = drawing.lines[0];
    drawing.corners = NEW(size_t, top.length);
    for (size_t at = (size_t)(text_trim(top).bytes - top.bytes);
         at < top.length && top.bytes[at] != ' '; at++)
        if (top.bytes[at] == '+')
            drawing.corners[drawing.corner_count++] = at;
    if (drawing.corner_count < 2 || drawing.corner_count > MOST_MAZE_SIDE + 1)
        fail_at((Place){name, drawing.line_numbers[0]},
                "expected a top wall such as +--+--+, of 1 to %d cells", MOST_MAZE_SIDE);
    return drawing;
}

static _Noreturn void fail_column(const Drawing *drawing, size_t line, size_t column,
                                  const char *expected) {
    fail_at((Place){drawing->name, drawing->line_numbers[line]}, "column %zu: expected %s",
            column + 1, expected);
}

static char drawn_at(const Drawing *drawing, size_t line, size_t column) {
    return column < drawing->lines[line].length ? drawing->lines[line].bytes[column] : ' ';
}

static bool is_wall_across(const Drawing *drawing, size_t line, size_t x) {
    size_t from = drawing->corners[x], to = drawing->corners[x + 1];
    bool is_border = line == 0 || line + 1 == drawing->line_count;
    char first = drawn_at(drawing, line, from + 1);
    for (size_t column = from; column <= to; column++) {
        char found = drawn_at(drawing, line, column);
        if (column == from || column == to ? found != '+' : found != first)
            fail_column(drawing, line, column,
                        "'+' at each corner, and all '-' or all spaces between");
    }
    if (first != '-' && (first != ' ' || is_border))
        fail_column(drawing, line, from + 1,
                    is_border ? "'-' all along the border" : "'-' or a space");
    return first == '-';
}

static bool is_wall_upright(const Drawing *drawing, size_t line, size_t corner) {
    bool is_border = corner == 0 || corner + 1 == drawing->corner_count;
    char found = drawn_at(drawing, line, drawing->corners[corner]);
    if (found != '|' && (found != ' ' || is_border))
        fail_column(drawing, line, drawing->corners[corner],
                    is_border ? "'|' all along the border" : "'|' or a space");
    return found == '|';
}

static void label_cell(Maze *maze, const Drawing *drawing, size_t line, size_t x) {
    size_t from = drawing->corners[x] + 1;
    Text label =
        text_trim((Text){drawing->lines[line].bytes + from, drawing->corners[x + 1] - from});
    uint32_t cell = maze->labels.count;
    if (memchr(label.bytes, '|', label.length))
        fail_column(drawing, line, from, "each '|' under a '+'");
    if ((label.length ? labels_add(&maze->labels, label)
                      : labels_add_integer(&maze->labels, cell + 1)) != cell)
        fail_column(drawing, line, from, "a label that no other cell has");
    if (names_match(label, text_of("S")))
        maze->start = cell;
    if (names_match(label, text_of("G")))
        maze->goal = cell;
}

Maze maze_of_drawing(Text text, const char *name) {
    Drawing drawing = split_drawing(text, name);
    uint32_t width = (uint32_t)drawing.corner_count - 1, height = (uint32_t)drawing.line_count / 2;
    Maze maze = {width, height, NEW(uint8_t, width * height), .goal = width * height - 1};
    for (uint32_t y = 0; y < height; y++) {
        size_t line = drawing.line_count - 2 - 2 * (size_t)y;
        is_wall_upright(&drawing, line, width); // so the line is known to be long enough
        for (uint32_t x = 0; x < width; x++) {
            is_wall_across(&drawing, line - 1, x);
            if (!is_wall_across(&drawing, line + 1, x))
                maze_open_wall(&maze, y * width + x, SIDE_DOWN);
            if (!is_wall_upright(&drawing, line, x))
                maze_open_wall(&maze, y * width + x, SIDE_LEFT);
            label_cell(&maze, &drawing, line, x);
        }
    }
    free(drawing.lines);
    free(drawing.line_numbers);
    free(drawing.corners);
    return maze;
}

bool maze_recognises(Source *source) {
    Text start = text_trim(source_peek(source, 256));
    return text_starts(start, "+--") || text_starts(start, "+-+");
}

Maze maze_read(Source *source) {
    Text text = source_peek(source, MOST_DRAWING_BYTES + 1);
    if (text.length > MOST_DRAWING_BYTES)
        fail("%s: the drawing is larger than the limit of %d MiB", source_name(source),
             MOST_DRAWING_BYTES >> 20);
    return maze_of_drawing(text, source_name(source));
}

static Model *read_drawing(Source *source, const char *path) {
    (void)path;
    return maze_model(maze_read(source), USUAL_SLIP, source_name(source));
}

const Format drawing_format = {".maze", maze_recognises, read_drawing};
