// Labels that are numbered, and long ones whose hashes collide.
#include "check.h"

#include "base/labels.h"

static void check_numbered(void) {
    Labels labels = labels_numbered(5, 100);
    CHECK(labels_find(&labels, text_of("5")) == 0 && labels_add(&labels, text_of("104")) == 99);
    const char *others[] = {"4", "105", "07", "7.0", "1e1", "+7", ""};
    for (uint32_t i = 0; i < COUNT_OF(others); i++)
        CHECK(labels_add(&labels, text_of(others[i])) == 100 + i);
    Labels copy = labels_copy(&labels);
    CHECK(copy.count == labels.count);
    for (uint32_t id = 0; id < labels.count; id++)
        CHECK(labels_find(&copy, labels_text(&labels, id)) == id);
    labels_free(&labels);
    labels_free(&copy);
}

static void check_collisions(void) {
    Labels labels = {0};
    const char *texts[] = {"the first label", "the other label", "the third label"};
    for (int round = 0; round < 2; round++)
        for (uint32_t i = 0; i < COUNT_OF(texts); i++)
            CHECK(labels_add_key(&labels, (LabelKey){text_of(texts[i]), UINT64_MAX}) == i);
    labels_free(&labels);
}

int main(void) {
    check_numbered();
    check_collisions();
}
