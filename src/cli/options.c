/* Reads the command line into Options. */
#include "cli/options.h"

#include "formats/formats.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_OPTIONS = 128, FIRST_LONG_CODE = 256, ARGUMENT_CODE = 1 };

bool option_applies(const Option *option, unsigned sets)
{
    if (!(option->sets & sets))
        return false;
    for (const Option *earlier = option_table; option->name && earlier < option; earlier++)
        if (earlier->name && earlier->sets & sets && strcmp(earlier->name, option->name) == 0)
            return false;
    return true;
}

static bool parse_number(const Option *option, const char *text, uint64_t *number, Error *err)
{
    static const char units[] = "KMG";
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    const char *unit = *end && strcmp(option->argument, "BYTES") == 0 ? strchr(units, *end) : NULL;
    bool fits = !errno && !(unit && __builtin_mul_overflow(*number, 1ULL << 10 * (unit - units + 1), number));
    if (unit)
        end += strcmp(end + 1, "iB") == 0 ? 3 : 1;
    return (isdigit((unsigned char)*text) && !*end && fits && *number >= option->least && *number <= option->most) ||
           fail(err, ERROR_USAGE, "%s is not a whole number from %" PRIu64 " to %" PRIu64, quoted(text).text,
                option->least, option->most);
}

static bool parse_byte(const Option *option, const char *text, int *byte, Error *err)
{
    if (option->least && strcmp(text, "none") == 0)
        *byte = MARK_NONE;
    else if (choice_find("tab|\\t|space", text) >= 0)
        *byte = *text == 's' ? ' ' : '\t';
    else if (*text && !text[1] && *text != '\n' && *text != '\r')
        *byte = (unsigned char)*text;
    else
        return fail(err, ERROR_USAGE, "%s is not a one-byte character, tab or space", quoted(text).text);
    return true;
}

/* Returns `before`, a comma and `text`. The room doubles, so that many repeats cost no more than their length. */
static const char *append_repeat(Arena *arena, CommaList *list, const char *before, const char *text)
{
    size_t length = before == list->text ? list->length : strlen(before), needed = length + strlen(text) + sizeof ",";
    if (before != list->text || needed > list->room) {
        list->room = 2 * needed;
        list->text = memcpy(ARENA_NEW(arena, char, list->room), before, length);
    }
    list->length = length + (size_t)sprintf(list->text + length, ",%s", text);
    return list->text;
}

static bool check_choice(const char *choices, const char *text, Error *err)
{
    return choice_find(choices, text) >= 0 || fail(err, ERROR_USAGE, "%s is not one of %s", quoted(text).text, choices);
}

static bool store(Arena *arena, const Option *option, const char *text, Options *options, Error *err)
{
    void *target = (char *)options + option->offset;
    const char **string = target;
    NameList *list = target;
    switch (option->kind) {
    case OPTION_HEADING:
    case OPTION_SWITCH:
        *(bool *)target = true;
        break;
    case OPTION_TEXT:
        *string = text;
        break;
    case OPTION_COMMAS:
        *string = *string ? append_repeat(arena, &options->lists[option - option_table], *string, text) : text;
        break;
    case OPTION_TEXTS:
        *ARENA_PUSH(arena, list->names, list->count) = text;
        break;
    case OPTION_NAMES:
        return name_list_add(arena, list, text, err);
    case OPTION_NUMBER:
        return parse_number(option, text, target, err);
    case OPTION_CHOICE:
        *(unsigned *)target = (unsigned)option->least + (unsigned)choice_find(option->argument, text);
        return check_choice(option->argument, text, err);
    case OPTION_FORMAT:
        *(const Format **)target = format_find(text);
        return check_choice(format_choices(arena, option->least), text, err);
    case OPTION_BYTE:
        return parse_byte(option, text, target, err);
    }
    return true;
}

bool option_store(Arena *arena, const Option *option, const char *text, Options *options, Error *err)
{
    if (store(arena, option, text, options, err))
        return true;
    error_prepend(err, "--%s: ", option->name);
    return false;
}

/* Writes the option table in the two forms that getopt_long takes. The leading "-:" keeps arguments in order and errors
 * quiet. */
static void describe(unsigned sets, struct option *longs, char *letters)
{
    letters = stpcpy(letters, "-:");
    for (const Option *option = option_table; option->help; option++) {
        if (!option->name || !option_applies(option, sets))
            continue;
        *longs++ = (struct option){option->name, option->argument ? required_argument : no_argument, NULL,
                                   FIRST_LONG_CODE + (int)(option - option_table)};
        if (option->letter)
            *letters++ = option->letter;
        if (option->letter && option->argument)
            *letters++ = ':';
    }
}

/* The option that getopt_long found, or NULL. Abbreviations are refused: one that works today could become ambiguous
 * when an option is added. */
static const Option *identify(int code, const char *word)
{
    if (code >= FIRST_LONG_CODE) {
        const Option *option = &option_table[code - FIRST_LONG_CODE];
        return strcspn(word + 2, "=") == strlen(option->name) ? option : NULL;
    }
    for (const Option *option = option_table; option->help; option++)
        if (option->letter == code)
            return option;
    return NULL;
}

/* As getopt_long, except that '-1 < x' is an argument. */
static int next_word(int argc, char **argv, const char *letters, const struct option *longs)
{
    const char *word = optind < argc ? argv[optind] : "";
    if (word[0] != '-' || !word[1] || word[1] == '-' || strchr(letters, word[1]) || !strpbrk(word, "<>="))
        return getopt_long(argc, argv, letters, longs, NULL);
    optarg = argv[optind++];
    return ARGUMENT_CODE;
}

bool options_parse(Arena *arena, unsigned sets, int argc, char **argv, Options *options, Error *err)
{
    Request defaults = {
        .input = {.header_bytes = NO_HEADER_BYTES,
                  .text = {.separator = MARK_NONE, .quote = '"', .comment = MARK_NONE, .escape = MARK_NONE},
                  .limits.limit = UINT64_MAX},
        .command.lag = 1,
        .output.precision = NO_PRECISION};
    *options = (Options){.job.request = defaults, .lists = ARENA_NEW(arena, CommaList, MAX_OPTIONS)};
    struct option longs[MAX_OPTIONS] = {{0}};
    char letters[2 * MAX_OPTIONS] = "";
    describe(sets, longs, letters);
    NameList *arguments = &options->job.request.input.paths;
    DeferredOptions deferred = {0};
    optind = 0;
    getopt_long(1, argv, letters, longs, NULL); /* resets getopt's state, and takes no argument */
    for (int at = 1, code; (code = next_word(argc, argv, letters, longs)) != -1; at = optind) {
        const Option *option = identify(code, argv[at]);
        if (code == ARGUMENT_CODE) {
            *ARENA_PUSH(arena, arguments->names, arguments->count) = optarg;
        } else if (code == ':') {
            return fail(err, ERROR_USAGE, "%s needs a value", argv[at]);
        } else if (!option) {
            return fail(err, ERROR_USAGE, "%s is not an option of %s; see seam %s --help", quoted(argv[at]).text,
                        argv[0], argv[0]);
        } else if (option_may_name_file(option)) {
            *ARENA_PUSH(arena, deferred.items, deferred.count) = (DeferredOption){option, optarg};
        } else if (!option_store(arena, option, optarg, options, err)) {
            return false;
        }
    }
    for (; optind < argc; optind++)
        *ARENA_PUSH(arena, arguments->names, arguments->count) = argv[optind];
    return options_assign_to_files(arena, deferred, options, err);
}
