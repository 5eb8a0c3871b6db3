#include "cli/commands.h"

#include "io/sink.h"

#include <errno.h>
#include <stdlib.h>

#define SEAM_VERSION "0.1.0"

const Command commands[] = {
    {"diff", COMMAND_DIFF | COMMAND_CONVERT, PRIMITIVE_DIFF, run_stream, "[OPTIONS] [FILE...]",
     "Subtract each record's neighbour from it, or combine the two another way",
     "seam diff -k station -f temp samples/readings.csv\n"
     "seam diff --by state -f temp samples/readings.csv\n"
     "seam diff -f temp --lag 2 --op pct --precision 3 --only samples/readings.csv\n"
     "seam diff -s samples/probe.json -f ticks --replace --to bin samples/probe.bin | wc -c\n"},
    {"flags", COMMAND_FLAGS | COMMAND_CONVERT, PRIMITIVE_FLAGS, run_stream, "[OPTIONS] [FILE...]",
     "Mark the first and last record of each run of equal keys",
     "seam flags -k station,state samples/readings.csv\n"
     "seam flags -k state --heads --filter --row-number samples/readings.csv\n"
     "seam flags -s samples/probe.json -k tag --heads --count samples/probe.bin\n"},
    {"compare", COMMAND_COMPARE | COMMAND_CONVERT, PRIMITIVE_COMPARE, run_stream, "EXPR [OPTIONS] [FILE...]",
     "Test each record with an expression",
     "seam compare 'temp > 12.5' --filter samples/readings.csv\n"
     "seam compare 'state != \"ok\"' --count samples/readings.csv\n"
     "seam compare 'pos.x < pos.y' -s samples/probe.json --only samples/probe.bin\n"},
    {"runs", COMMAND_RUNS | COMMAND_CONVERT, PRIMITIVE_RUNS, run_stream, "[OPTIONS] [FILE...]",
     "Write one row for each run, with aggregates",
     "seam runs -k station --agg min:temp,mean:temp,last:time samples/readings.csv\n"
     "seam runs --while 'temp > 11' --where 'length >= 2' samples/readings.csv\n"
     "seam runs -s samples/probe.json -k tag --agg sum:pos samples/probe.bin\n"},
    {"scan", COMMAND_SCAN | COMMAND_CONVERT, PRIMITIVE_SCAN, run_stream, "[OPTIONS] [FILE...]",
     "Keep a running sum, extreme or last value within each run",
     "seam scan -k station -f temp --op max samples/readings.csv\n"
     "seam scan -s samples/probe.json -f ticks --exclusive --only samples/probe.bin\n"},
    {"eval", COMMAND_EVAL | COMMAND_CONVERT, PRIMITIVE_EVAL, run_stream, "-e NAME=EXPR [OPTIONS] [FILE...]",
     "Compute new columns from a record and its neighbours",
     "seam eval -k station -e 'per_hour=(temp - prev(temp)) / (time - prev(time)) * 1h' samples/readings.csv\n"
     "seam eval -s samples/probe.json -e 'r=sqrt(pos.x * pos.x + pos.y * pos.y)' --precision 2 samples/probe.bin\n"},
    {"convert", COMMAND_CONVERT, PRIMITIVE_NONE, run_stream, "[OPTIONS] [FILE...]", "Change the format alone",
     "seam convert -s samples/probe.json samples/probe.bin\n"
     "seam convert --to tsv --select station,temp samples/readings.csv\n"
     "seam convert -t temp:f32 --select temp --to bin samples/readings.csv | wc -c\n"},
    {"schema", COMMAND_SCHEMA, PRIMITIVE_NONE, run_schema, "[OPTIONS] [SCHEMA | FILE...]",
     "Print a layout's offsets, sizes and padding, or infer one from CSV or NPY",
     "seam schema samples/probe.json\n"
     "seam schema stl --to numpy\n"
     "seam schema samples/readings.csv --to json\n"
     "seam schema -t 'id:u32,pos:f32[3],tag:char[6]' --to json\n"},
    {"info", COMMAND_INFO, PRIMITIVE_NONE, run_info, "", "List the back ends, instruction sets and devices",
     "seam info\n"},
    {"bench", COMMAND_BENCH | COMMAND_DIFF | COMMAND_FLAGS | COMMAND_COMPARE | COMMAND_RUNS | COMMAND_SCAN,
     PRIMITIVE_NONE, run_bench, "[diff | flags | compare EXPR | runs | scan | eval] [OPTIONS]",
     "Time the commands' kernels on generated records",
     "seam bench --size 16M\n"
     "seam bench diff --wrap -t v:u16 --size 16M\n"
     "seam bench flags -t 'id:u64,x:f64,y:f64' -k id --size 16M --json\n"},
    {0},
};

const Command *command_find(const char *name)
{
    for (const Command *command = commands; command->name; command++)
        if (strcmp(command->name, name) == 0)
            return command;
    return NULL;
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
    if (!command) {
        error_set(err, ERROR_USAGE, "%s is not a command; the commands are", quoted(name).text);
        for (command = commands; command->name; command++)
            error_append(err, " %s", command->name);
        return false;
    }
    Options options;
    if (!wants_help && !options_parse(arena, command->options, argc - 1, argv + 1, &options, err))
        return false;
    if (wants_help || options.help) {
        print_help(command);
        return true;
    }
    options.job.request.command.primitive = command->primitive;
    return command->run(arena, &options, err);
}

/* File names are printed as given, but must not break the line or steer the terminal. */
static void print_message(const char *label, Error *err)
{
    for (char *byte = err->message; *byte; byte++)
        if ((unsigned char)*byte < ' ' || *byte == '\x7F')
            *byte = '?';
    fprintf(stderr, "seam: %s%s\n", label, err->message);
}

void print_note(const char *note)
{
    Error text = {0};
    if (!note)
        return;
    error_append(&text, "%s", note);
    print_message("note: ", &text);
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
