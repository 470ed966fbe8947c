// Numbers, specs, lists and the exec protocol.
#include "harness.h"

#include "stream/list.h"
#include "stream/numerals.h"
#include "stream/writer.h"
#include "world/child.h"
#include "world/simulator.h"

// The C library is the oracle wherever both read all of the text.
static void number(Text input) {
    double value, again;
    int last_digit;
    uint64_t count;
    if (parse_local_number(input, &value, &last_digit))
        REQUIRE(!isnan(value));
    if (parse_count(input, &count) && parse_number(input, &value))
        REQUIRE((double)count == value);
    if (!parse_number(input, &value))
        return;
    char *terminated = text_copy(input), *end, digits[NUMBER_ROOM];
    double expected = strtod(terminated, &end);
    REQUIRE(end != terminated + input.length || value == expected);
    free(terminated);
    REQUIRE(parse_number((Text){digits, format_number(value, digits)}, &again) && again == value);
}

static void spec(Text input) {
    static const Variant variant = {"v", "text=,flag=0,number=1,count=2,choice=a,list=1+2", ""};
    char *text = text_copy(input);
    Spec parsed =
        spec_parse(&(Catalogue){"variant", (const Variant *const[]){&variant, NULL}}, text);
    size_t count;
    if (spec_has(parsed, "text"))
        spec_text(parsed, "text");
    spec_flag(parsed, "flag");
    REQUIRE(fabs(spec_number(parsed, "number", -9, 9)) <= 9);
    REQUIRE(spec_count(parsed, "count", 1, 99) <= 99);
    REQUIRE(spec_choice(parsed, "choice", "a|bb") < 2);
    free(spec_list(parsed, "list", 0, 9, &count));
    free(text);
}

// Whatever is written as a field reads back as it was.
static void list(Text input) {
    List items = {0};
    Buffer row = {0};
    if (list_split(&items, input, ','))
        REQUIRE(items.count <= input.length + 1);
    put_text(&row, input);
    put_string(&row, "last");
    end_row(&row);
    REQUIRE(list_split(&items, buffer_text(&row), ',') && text_equal(items.items[0], input));
    free(row.bytes);
    list_free(&items);
}

// These stand in for world/child.c: no process is started, and the input is all that it says.
struct Child {
    Text answers;
    Buffer request;
};

static Child scripted;

void children_begin(void) {}
void children_end(void) {}

Child *child_start(const char *command, const char *name) {
    (void)command, (void)name;
    return &scripted;
}

void child_stop(Child *child) {
    free(child->request.bytes);
}

Buffer *child_request(Child *child) {
    return &child->request;
}

Text child_line(Child *child) {
    if (!child->answers.length)
        fail("it has ended");
    return text_cut(&child->answers, '\n');
}

void child_fail(const Child *child, const char *format, ...) {
    (void)child;
    fail("%s", format);
}

static void dialogue(Text input) {
    scripted = (Child){.answers = input};
    Simulator *simulator = exec_simulator("scripted");
    Lanes *lanes = lanes_open(simulator, 1);
    lanes_reset(lanes, 0, 1, NULL);
    while (scripted.answers.length) {
        if (lanes->done || lanes->truncated)
            lanes_restart(lanes, 0, NULL);
        lanes_step(lanes, 1);
        REQUIRE(isfinite(lanes->reward[0]));
    }
    lanes_close(lanes);
    simulator_free(simulator);
}

const Subject subjects[] = {{'n', number}, {'s', spec}, {'l', list}, {'d', dialogue}, {0}};
