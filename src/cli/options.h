/* cli/options.h: the command line. One table drives both parsing and --help. */
#pragma once

#include "base/choice.h"
#include "commands/table.h"
#include "job/options.h"

typedef enum { SCHEMA_TABLE, SCHEMA_JSON, SCHEMA_C, SCHEMA_NUMPY } SchemaForm;

/* The text of an option whose repeats are joined. */
typedef struct {
    char *text;
    size_t length, room;
} CommaList;

typedef struct {
    JobOptions job; /* its input's `paths` are all the arguments that are not options */
    bool help, stats, progress;
    NameList zips;    /* NAME=FILE */
    CommaList *lists; /* for each entry of the table */

    SchemaForm schema_form;

    uint64_t bench_bytes, repeats, run_length;
    bool json, pause;
} Options;

typedef enum {
    OPTION_HEADING, /* in --help */
    OPTION_SWITCH,  /* bool */
    OPTION_TEXT,    /* const char * */
    OPTION_COMMAS,  /* const char *; repeats are joined by commas */
    OPTION_TEXTS,   /* NameList, one item each time */
    OPTION_NAMES,   /* NameList, from a list with commas */
    OPTION_NUMBER,  /* uint64_t from `least` to `most` */
    OPTION_CHOICE,  /* an enum: `least` plus the place of the word in `argument` */
    OPTION_FORMAT,  /* const Format *; one that can be read, where `least` is 1 */
    OPTION_BYTE,    /* int; MARK_NONE for "none" where `least` is 1 */
} OptionKind;

typedef struct {
    const char *name;
    char letter;
    unsigned sets;
    OptionKind kind;
    size_t offset; /* in Options */
    const char *argument;
    const char *help;
    uint64_t least, most;
} Option;

/* Ends with an entry that has no `help`. */
extern const Option option_table[];

/* Whether a command with these OptionSets takes the option. Of two with one name, it takes the first. */
bool option_applies(const Option *option, unsigned sets);

/* `argv[0]` is the command's name. */
MUST_CHECK bool options_parse(Arena *arena, unsigned sets, int argc, char **argv, Options *options, Error *err);

MUST_CHECK bool option_store(Arena *arena, const Option *option, const char *text, Options *options, Error *err);

/* Options whose meaning is known only once all the names of --zip are. */
typedef struct {
    const Option *option;
    const char *text;
} DeferredOption;

typedef struct {
    DeferredOption *items;
    size_t count;
} DeferredOptions;

/* zip.c: whether the option may be written NAME=VALUE, for one file of --zip. */
bool option_is_per_zip_input(const Option *option);

/* zip.c: stores such settings, and makes `zipped`. */
MUST_CHECK bool options_assign_to_zip_inputs(Arena *arena, DeferredOptions deferred, Options *options, Error *err);
