/* cli/options.h: the command line. One table drives both parsing and --help. */
#pragma once

#include "base/choice.h"
#include "commands/table.h"
#include "job/options.h"

typedef enum { SCHEMA_TABLE, SCHEMA_JSON, SCHEMA_C, SCHEMA_NUMPY } SchemaForm;

/* The growing text of an OPTION_COMMAS option: --agg a --agg b is --agg a,b. */
typedef struct {
    char *text;
    size_t length, room;
} CommaList;

typedef struct {
    JobOptions job; /* the input's `paths` first hold all the arguments that are not options */
    bool help, stats, progress;
    NameList zips, asofs;  /* each NAME=FILE of --zip and of --asof */
    NameList ons, everies; /* each --on and --every */
    CommaList *lists;      /* one for each row of `option_table` */

    SchemaForm schema_form; /* for `schema` */

    /* For `bench`. A number is 0 unless it was given. */
    uint64_t bench_bytes, repeats, run_length;
    bool json, pause;
} Options;

typedef enum {
    OPTION_HEADING, /* no option: a heading in --help */
    OPTION_SWITCH,  /* bool */
    OPTION_TEXT,    /* const char * */
    OPTION_COMMAS,  /* const char *; repeats are joined by commas */
    OPTION_TEXTS,   /* NameList, one item each time */
    OPTION_NAMES,   /* NameList, from a list with commas */
    OPTION_NUMBER,  /* uint64_t from `least` to `most` */
    OPTION_CHOICE,  /* an enum: `least` plus the index of the word in `argument` */
    OPTION_FORMAT,  /* const Format *; one that can be read, where `least` is 1 */
    OPTION_BYTE,    /* int; MARK_NONE for "none" where `least` is 1 */
} OptionKind;

typedef struct {
    const char *name;
    char letter;   /* the short form, or 0 */
    unsigned sets; /* the OptionSets that the option belongs to */
    OptionKind kind;
    size_t offset;        /* of the member of Options that takes the value, whose type `kind` gives */
    const char *argument; /* how --help shows the value; NULL for a switch */
    const char *help;
    uint64_t least, most; /* OptionKind says what `least` and `most` mean for each kind */
} Option;

/* Ends with an entry that has no `help`. */
extern const Option option_table[];

/* Whether a command with these OptionSets takes the option. If two rows with one name fit, only the earlier applies. */
bool option_applies(const Option *option, unsigned sets);

/* Reads the options of these OptionSets, and the other arguments. `argv[0]` is the command's name. */
MUST_CHECK bool options_parse(Arena *arena, unsigned sets, int argc, char **argv, Options *options, Error *err);

/* Parses `text` as the option's value, into `options`. An error names the option. */
MUST_CHECK bool option_store(Arena *arena, const Option *option, const char *text, Options *options, Error *err);

/* An option that may be written NAME=VALUE. It waits until all the names of files are known. */
typedef struct {
    const Option *option;
    const char *text;
} DeferredOption;

typedef struct {
    DeferredOption *items;
    size_t count;
} DeferredOptions;

/* named_files.c: whether the option may be written NAME=VALUE, for one file of --zip or --asof. */
bool option_may_name_file(const Option *option);

/* named_files.c: stores the deferred options, and makes the members of the InputRequest. */
MUST_CHECK bool options_assign_to_files(Arena *arena, DeferredOptions deferred, Options *options, Error *err);

/* named_files.c: if the error is about one of several inputs, and suggests an option that would apply to them all, says
 * how to give it to one. */
void advise_naming_file(Arena *arena, const InputRequest *input, Error *err);
