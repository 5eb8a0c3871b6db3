#include "cli/commands.h"

#include "base/utf8.h"
#include "cuda/backend.h"
#include "io/sink.h"

#include <errno.h>
#include <stdlib.h>

#define SEAM_VERSION "0.1.0"

/* A command that is not planned as a stream of records. */
typedef struct {
    Usage usage;
    bool (*run)(Arena *arena, Options *options, Error *err);
} Tool;

static const Tool tools[] = {
    {{.name = "schema",
      .arguments = "[OPTIONS] [SCHEMA | FILE...]",
      .summary = "Print a layout's offsets, sizes and padding, or infer one from data",
      .examples = "seam schema samples/probe.json\n"
                  "seam schema stl --to numpy\n"
                  "seam schema samples/readings.csv --to json\n"
                  "seam schema -t 'id:u32,pos:f32[3],tag:char[6]' --to json\n",
      .options = OPTIONS_SCHEMA},
     run_schema},
    {{.name = "info",
      .arguments = "",
      .summary = "List the back ends, instruction sets and devices",
      .examples = "seam info\n",
      .options = OPTIONS_INFO},
     run_info},
    {{.name = "bench",
      .arguments = "[diff | flags | compare EXPR | runs | scan | eval] [OPTIONS]",
      .summary = "Time the commands' kernels on generated records",
      .examples = "seam bench --size 16M\n"
                  "seam bench diff --wrap -t v:u16 --size 16M\n"
                  "seam bench flags -t 'id:u64,x:f64,y:f64' -k id --size 16M --json\n",
      .options = OPTIONS_BENCH | OPTIONS_DIFF | OPTIONS_FLAGS | OPTIONS_COMPARE | OPTIONS_RUNS | OPTIONS_SCAN,
      .takes_agg = true},
     run_bench},
};

const Usage *usage_at(size_t index)
{
    for (const Command *const *command = commands; *command; command++)
        if (!index--)
            return &(*command)->usage;
    return index < COUNT_OF(tools) ? &tools[index].usage : NULL;
}

static const Tool *tool_find(const char *name)
{
    for (const Tool *tool = tools; tool < tools + COUNT_OF(tools); tool++)
        if (strcmp(tool->usage.name, name) == 0)
            return tool;
    return NULL;
}

static bool refuse_unknown(const char *name, Error *err)
{
    error_set(err, ERROR_USAGE, "%s is not a command; the commands are", quoted(name).text);
    for (size_t i = 0; usage_at(i); i++)
        error_append(err, " %s", usage_at(i)->name);
    return false;
}

static bool dispatch(Arena *arena, int argc, char **argv, Error *err)
{
    if (argc < 2)
        return fail(err, ERROR_USAGE, "no command given; see seam --help");
    if (strcmp(argv[1], "--version") == 0) {
        puts("seam " SEAM_VERSION);
        return true;
    }
    bool wants_help = choice_find("--help|-h|help", argv[1]) >= 0;
    if (wants_help && argc == 2) {
        print_overview();
        return true;
    }
    const char *name = argv[1 + wants_help];
    const Command *command = command_find(name);
    const Tool *tool = tool_find(name);
    if (!command && !tool)
        return refuse_unknown(name, err);
    const Usage *usage = command ? &command->usage : &tool->usage;
    Options options;
    if (!wants_help && !options_parse(arena, usage->options, argc - 1, argv + 1, &options, err))
        return false;
    if (wants_help || options.help) {
        print_help(arena, usage);
        return true;
    }
    options.job.request.command.kind = command;
    return (command ? run_stream : tool->run)(arena, &options, err);
}

/* Prints a line on standard error, in one write. It is escaped, so that a file name cannot break the line or steer the
 * terminal. */
static void print_message(const char *label, const Error *err)
{
    char line[UTF8_SHOWN_PER_BYTE * sizeof err->message] = "", *end = line;
    for (size_t at = 0, size = strlen(err->message); at < size;) {
        ShownCharacter shown = utf8_show((const uint8_t *)err->message + at, size - at);
        end = stpcpy(end, shown.text);
        at += shown.taken;
    }
    fprintf(stderr, "seam: %s%s\n", label, line);
}

void print_note(const char *note)
{
    Error text = {0};
    if (!note)
        return;
    error_append(&text, "%s", note);
    print_message("note: ", &text);
}

void print_flaws(Arena *arena, const FlawLog *log)
{
    NameList notes = flaw_log_notes(arena, log);
    for (size_t i = 0; i < notes.count; i++)
        print_note(notes.names[i]);
}

static void exit_for_lack_of_memory(void)
{
    sink_abandon_all();
    fputs("seam: out of memory\n", stderr);
    _Exit(ERROR_SYSTEM);
}

int seam_main(int argc, char **argv)
{
    Arena arena = {.exhausted = exit_for_lack_of_memory};
    Error err = {0};
    cuda_set_environment();
    bool ok = dispatch(&arena, argc, argv, &err);
    arena_free(&arena);
    if ((fflush(stdout) != 0 || ferror(stdout)) && ok)
        ok = fail(&err, errno == EPIPE ? ERROR_CLOSED_PIPE : ERROR_SYSTEM, "<stdout>: cannot write: %s",
                  strerror(errno));
    if (ok)
        return 0;
    if (err.kind != ERROR_CLOSED_PIPE)
        print_message("", &err);
    return (int)err.kind;
}
