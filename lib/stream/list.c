#include "stream/list.h"

#include "base/error.h"
#include "stream/records.h"

static void add_item(void *field, size_t length, void *context) {
    List *list = context;
    RESERVE(list->items, list->capacity, list->count + 1);
    list->items[list->count++] = (Text){list->bytes.bytes + list->bytes.length, length};
    buffer_append(&list->bytes, (Text){field, length});
}

bool list_split(List *list, Text line, char separator) {
    list->count = list->bytes.length = 0;
    buffer_room(&list->bytes, line.length); // so that the items never move
    struct csv_parser parser;
    parser_open(&parser, separator);
    bool good = csv_parse(&parser, line.bytes, line.length, add_item, NULL, list) == line.length &&
                csv_fini(&parser, add_item, NULL, list) == 0;
    csv_free(&parser);
    return good;
}

List list_of_option(const char *option, const char *value) {
    List list = {0};
    if (value && (!list_split(&list, text_of(value), ',') || list.count == 0))
        fail_usage("%s is '%s', expected a list such as a,b or \"a,b\",c", option, value);
    return list;
}

void list_free(List *list) {
    free(list->items);
    free(list->bytes.bytes);
    *list = (List){0};
}
