#include "stream/number_list.h"

#include "base/error.h"
#include "base/number.h"
#include "stream/list.h"

NumberList number_list_of_option(const char *option, const char *value, double most) {
    List items = list_of_option(option, value);
    NumberList list = {NEW(double, items.count), items.count};
    for (size_t i = 0; i < items.count; i++)
        if (!parse_number(items.items[i], &list.numbers[i]) || list.numbers[i] < 0 ||
            list.numbers[i] > most)
            fail_usage("%s: found '%.*s', expected a number from 0 to %g", option,
                       SHOWN(items.items[i]), most);
    list_free(&items);
    return list;
}
