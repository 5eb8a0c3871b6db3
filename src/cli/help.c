/* --help, made from the tables of commands and options. The shell completions read it, and rely on its form. */
#include "cli/commands.h"
#include "formats/formats.h"
#include "schema/syntax/builtin_layouts.h"

enum { HELP_COLUMN = 28 };

/* Prints only the first line of `lines`. */
static void print_example(const char *lines)
{
    printf("  %.*s\n", (int)strcspn(lines, "\n"), lines);
}

void print_overview(void)
{
    puts("seam runs a primitive over neighbouring records of CSV, Parquet, Arrow, JSON Lines or binary input.\n\n"
         "Usage: seam COMMAND [OPTIONS] [FILE...]\n\nCommands:");
    for (size_t i = 0; usage_at(i); i++)
        printf("  %-9s%s\n", usage_at(i)->name, usage_at(i)->summary);
    puts("\nExamples:");
    for (const Command *const *command = commands; *command; command++)
        if ((*command)->plan)
            print_example((*command)->usage.examples);
    puts("\nseam COMMAND --help lists a command's options. seam --version gives the version.\n"
         "The manual: man seam");
}

/* Lists `keywords` in place of `marker`, if `text` starts with that. */
static const char *with_keywords(Arena *arena, const char *text, const char *marker, const Keyword *keywords)
{
    size_t length = strlen(marker);
    return strncmp(text, marker, length) == 0
               ? arena_printf(arena, "%s%s", keywords_text(arena, keywords), text + length)
               : text;
}

static void print_option(Arena *arena, const Usage *usage, const Option *option)
{
    int used = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    used += printf("--%s", option->name);
    if (option->kind == OPTION_FORMAT)
        used += printf(" %s", format_choices(arena, option->least));
    else if (option->argument)
        used += printf(" %s", with_keywords(arena, option->argument, "{ops}", usage_ops(arena, usage)));
    if (used >= HELP_COLUMN - 1) {
        putchar('\n');
        used = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - used, "",
           with_keywords(arena, option->help, "{aggregates}", aggregate_keywords(arena)));
}

static void print_layouts(void)
{
    printf("\nBuilt-in layouts:");
    for (size_t i = 0; i < builtin_layout_count; i++)
        printf(" %s", builtin_layouts[i].name);
    putchar('\n');
}

void print_help(Arena *arena, const Usage *usage)
{
    printf("Usage: seam %s %s\n\n%s.\n\nExamples:\n", usage->name, usage->arguments, usage->summary);
    for (const char *line = usage->examples; *line; line = strchr(line, '\n') + 1)
        print_example(line);
    for (const Option *option = option_table; option->help; option++) {
        if (!option_applies(option, usage->options) || option->letter == 'h')
            continue;
        if (option->kind == OPTION_HEADING)
            printf("\n%s:\n", option->help);
        else
            print_option(arena, usage, option);
    }
    if (usage->options != OPTIONS_INFO)
        print_layouts();
    printf("\nThe manual: man seam-%s\n", usage->name);
}
