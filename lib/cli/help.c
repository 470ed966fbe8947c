#include "cli/options.h"

#include <stdio.h>

enum { HELP_COLUMN = 26 };

static void finish_entry(int width, const char *help) {
    if (width >= HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", help);
}

static void print_option(const Option *option) {
    int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    width += printf("--%s", option->name);
    if (option->value)
        width += printf(" %s", option->value);
    finish_entry(width, option->help);
}

static void print_catalogue(const Catalogue *catalogue) {
    printf("\nEach %s, with its keys and their defaults:\n", catalogue->noun);
    for (const Variant *const *each = catalogue->variants; *each; each++) {
        const Variant *variant = *each;
        bool has_keys = variant->keys && variant->keys[0];
        finish_entry(
            printf("  %s%s%s", variant->name, has_keys ? ":" : "", has_keys ? variant->keys : ""),
            variant->summary);
    }
}

void print_help(const Command *command, const Option *options, size_t count) {
    printf("usage: %s [OPTION...] %s\n%s\n\n", command->name, command->operands, command->summary);
    for (size_t i = 0; i < count; i++)
        print_option(&options[i]);
    for (size_t i = 0; command->catalogues && command->catalogues[i]; i++)
        print_catalogue(command->catalogues[i]);
    printf("\nThe manual is %s(1), and wander(7) is the tour.\n", command->name);
}
