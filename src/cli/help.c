/* --help, made from the tables of commands and options. The shell completions read it, and rely on its form. */
#include "cli/commands.h"
#include "schema/syntax/builtin_layouts.h"

enum { HELP_COLUMN = 28 };

void print_overview(void)
{
    puts("seam runs a primitive over neighbouring records of CSV or binary input.\n\n"
         "Usage: seam COMMAND [OPTIONS] [FILE...]\n\nCommands:");
    for (const Command *command = commands; command->name; command++)
        printf("  %-9s%s\n", command->name, command->summary);
    puts("\nExamples:");
    for (const Command *command = commands; command->primitive; command++)
        printf("  %.*s\n", (int)strcspn(command->examples, "\n"), command->examples);
    puts("\nseam COMMAND --help lists a command's options. seam --version gives the version.\n"
         "The manual: man seam");
}

static void print_option(const Option *option)
{
    int used = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    used += printf("--%s", option->name);
    if (option->argument)
        used += printf(" %s", option->argument);
    if (used >= HELP_COLUMN - 1) {
        putchar('\n');
        used = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - used, "", option->help);
}

static void print_layouts(void)
{
    printf("\nBuilt-in layouts:");
    for (size_t i = 0; i < builtin_layout_count; i++)
        printf(" %s", builtin_layouts[i].name);
    putchar('\n');
}

void print_help(const Command *command)
{
    printf("Usage: seam %s %s\n\n%s.\n\nExamples:\n", command->name, command->arguments, command->summary);
    for (const char *line = command->examples; *line; line = strchr(line, '\n') + 1)
        printf("  %.*s\n", (int)strcspn(line, "\n"), line);
    for (const Option *option = option_table; option->help; option++) {
        if (!option_applies(option, command->options) || option->letter == 'h')
            continue;
        if (option->kind == OPTION_HEADING)
            printf("\n%s:\n", option->help);
        else
            print_option(option);
    }
    if (command->options != COMMAND_INFO)
        print_layouts();
    printf("\nThe manual: man seam-%s\n", command->name);
}
