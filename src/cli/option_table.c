
/* Every option of every command, in the order of --help. In the text, --help replaces a leading {ops} or {aggregates}
 * by the command's keywords. */
#include "cli/options.h"

enum {
    DIFF = OPTIONS_DIFF,
    FLAGS = OPTIONS_FLAGS,
    COMPARE = OPTIONS_COMPARE,
    RUNS = OPTIONS_RUNS,
    SCAN = OPTIONS_SCAN,
    SCHEMA = OPTIONS_SCHEMA,
    BENCH = OPTIONS_BENCH,
    CONVERT = OPTIONS_CONVERT,
    BOUNDED = DIFF | FLAGS | COMPARE | RUNS | SCAN | OPTIONS_EVAL,
    OPERATING = DIFF | SCAN | RUNS,
    STREAMS = OPTIONS_RECORDS,
    READERS = STREAMS | SCHEMA,
    EVERY = ~0u >> 1,
};

enum { MAX_THREADS = 1024 };

#define AT(member) offsetof(Options, member)
#define IN(member) offsetof(Options, job.request.member)
#define HEADING(sets, text)                                                                                            \
    {                                                                                                                  \
        NULL, 0, sets, OPTION_HEADING, 0, NULL, text, 0, 0                                                             \
    }

/* clang-format off */
const Option option_table[] = {
    HEADING(STREAMS | BENCH, "Options"),
    {"fields",        'f', OPERATING,       OPTION_NAMES,  IN(command.fields), "A,B", "the fields (default: all numbers but the keys)", 0, 0},
    {"key",           'k', BOUNDED,         OPTION_NAMES,  IN(command.keys), "A,B", "a new run starts where any of these changes", 0, 0},
    {"when",          0,   BOUNDED,         OPTION_TEXTS,  IN(command.when), "EXPR", "and at each record for which this is true", 0, 0},
    {"by",            0,   BOUNDED,         OPTION_NAMES,  IN(command.by), "A,B", "interleaved groups: each is a sequence of its own", 0, 0},
    {"key",           'k', CONVERT,         OPTION_NAMES,  IN(command.keys), "A,B", "--every adds nothing where any of these changes", 0, 0},
    {"by",            0,   CONVERT,         OPTION_NAMES,  IN(command.by), "A,B", "--asof and --every keep within these groups", 0, 0},
    {"while",         0,   RUNS,            OPTION_TEXTS,  IN(command.whiles), "EXPR", "only stretches in which this is true", 0, 0},
    {"agg",           0,   RUNS,            OPTION_COMMAS, IN(command.aggregates), "FN:FIELD,...", "{aggregates} of each run", 0, 0},
    {"op",            0,   BENCH,           OPTION_TEXTS,  IN(command.ops), "OP", "as diff, scan or runs takes it", 0, 0},
    {"op",            0,   DIFF,            OPTION_TEXTS,  IN(command.ops), "{ops}|EXPR", "default sub; or such as 'b / a - 1', a being earlier", 0, 0},
    {"op",            0,   SCAN,            OPTION_TEXTS,  IN(command.ops), "{ops}|EXPR", "default add; last fills gaps; or such as 'a * b'", 0, 0},
    {"op",            0,   RUNS,            OPTION_TEXTS,  IN(command.ops), "EXPR", "combine each run's values, such as by 'a * b'", 0, 0},
    {"exclusive",     0,   SCAN,            OPTION_SWITCH, IN(command.exclusive), NULL, "leave the record itself out", 0, 0},
    {"right",         0,   DIFF,            OPTION_SWITCH, IN(command.right), NULL, "the neighbour is the next record, not the previous", 0, 0},
    {"lag",           0,   DIFF,            OPTION_NUMBER, IN(command.lag), "N", "the neighbour is N records away", 1, MAX_DISTANCE},
    {"edge",          0,   DIFF,            OPTION_CHOICE, IN(command.edge), "keep|empty|zero|drop", "what a record with no neighbour gets", EDGE_KEEP, 0},
    {"wrap",          0,   OPERATING,       OPTION_SWITCH, IN(command.wrap), NULL, "integers keep their type and wrap around", 0, 0},
    {"replace",       0,   DIFF | SCAN,     OPTION_SWITCH, IN(command.replace), NULL, "put the results in place of their fields", 0, 0},
    {"in-place",      0,   DIFF | SCAN,     OPTION_SWITCH, AT(job.in_place), NULL, "do that to one binary file, whole or not at all", 0, 0},
    {"heads",         0,   FLAGS,           OPTION_SWITCH, IN(command.heads), NULL, "only the first record of each run", 0, 0},
    {"tails",         0,   FLAGS,           OPTION_SWITCH, IN(command.tails), NULL, "only the last record of each run", 0, 0},
    {"run-id",        0,   FLAGS,           OPTION_SWITCH, IN(command.run_id), NULL, "number the runs, from 0", 0, 0},
    {"filter",        0,   FLAGS | COMPARE, OPTION_SWITCH, IN(command.filter), NULL, "write just the flagged records, without flags", 0, 0},
    {"let",           'e', STREAMS | BENCH, OPTION_TEXTS,  IN(command.lets), "NAME=EXPR", "a computed field; see man seam-expr", 0, 0},
    {"assert",        0,   STREAMS,         OPTION_TEXTS,  IN(command.asserts), "EXPR", "stop with status 4 where this is false", 0, 0},
    {"before",        0,   STREAMS | BENCH, OPTION_COMMAS, IN(command.before), "A=1,B=2", "the record that precedes the first", 0, 0},
    {"after",         0,   STREAMS | BENCH, OPTION_COMMAS, IN(command.after), "A=1,B=2", "the record that follows the last", 0, 0},
    {"size",          0,   BENCH,           OPTION_NUMBER, AT(bench_bytes), "BYTES", "of records, such as 1G (default 256M)", 1, UINT64_MAX},
    {"run-length",    0,   BENCH,           OPTION_NUMBER, AT(run_length), "N", "mean number of equal records in a row (default 4)", 1, UINT32_MAX},
    {"repeat",        0,   BENCH,           OPTION_NUMBER, AT(repeats), "N", "timed runs (default 11)", 1, 100000},
    {"json",          0,   BENCH,           OPTION_SWITCH, AT(json), NULL, "one JSON object a line, not a table", 0, 0},
    {"pause",         0,   BENCH,           OPTION_SWITCH, AT(pause), NULL, "wait for a line of input before and after each timing", 0, 0},

    HEADING(STREAMS | SCHEMA | BENCH, "Input"),
    {"schema",        's', STREAMS | SCHEMA | BENCH, OPTION_TEXT,   IN(input.schema_name), "FILE", "a JSON record layout, or a built-in one's name", 0, 0},
    {"types",         't', STREAMS | SCHEMA | BENCH, OPTION_COMMAS, IN(input.types), "A:u32,B:f32[3]", "the layout in one line", 0, 0},
    {"packed",        0,   STREAMS | SCHEMA | BENCH, OPTION_SWITCH, IN(input.packed), NULL, "no padding between the fields of -t", 0, 0},
    {"header-bytes",  0,   STREAMS | SCHEMA,         OPTION_NUMBER, IN(input.header_bytes), "N", "skip N bytes at the start of each binary file", 0, MAX_HEADER_BYTES},
    {"from",          0,   READERS, OPTION_FORMAT, IN(input.format), "FORMAT", "default: by extension, else by schema, else csv", 1, 0},
    {"zip",           0,   STREAMS, OPTION_TEXTS,  AT(zips), "NAME=FILE", "files side by side, as NAME.field; repeatable", 0, 0},
    {"asof",          0,   STREAMS, OPTION_TEXTS,  AT(asofs), "NAME=FILE", "add the file's latest record, as NAME.field", 0, 0},
    {"on",            0,   STREAMS, OPTION_TEXTS,  AT(ons), "T|A=B", "the field that both are sorted by; B is the file's", 0, 0},
    {"every",         0,   STREAMS, OPTION_TEXTS,  AT(everies), "FIELD=STEP", "add a record at each multiple that is absent", 0, 0},
    {"limit",         0,   READERS, OPTION_NUMBER, IN(input.limits.limit), "N", "read at most N records", 0, INT64_MAX},
    {"tz",            0,   STREAMS | BENCH, OPTION_TEXT, IN(input.zone_name), "ZONE", "times are local to a zone, such as Europe/Berlin", 0, 0},
    {"bad-rows",      0,   READERS, OPTION_CHOICE, IN(input.text.bad_rows), "stop|skip|keep", "for a row that cannot be read; default stop", BAD_ROWS_STOP, 0},
    {"rejects",       0,   STREAMS, OPTION_TEXT,   AT(job.rejects_path), "FILE", "list the rows that were dropped or mended", 0, 0},

    HEADING(READERS, "CSV dialect"),
    {"delimiter",     'd', READERS, OPTION_BYTE,   IN(input.text.separator), "C", "a character, tab, or space for runs of blanks", 0, 0},
    {"no-header",     0,   READERS, OPTION_SWITCH, IN(input.text.no_header), NULL, "columns take the schema's names, else c1, c2...", 0, 0},
    {"skip",          0,   READERS, OPTION_NUMBER, IN(input.text.skip_lines), "N", "skip the first N lines of each file", 0, INT64_MAX},
    {"skip-last",     0,   READERS, OPTION_NUMBER, IN(input.text.skip_last), "N", "skip the last N lines of each file", 0, INT64_MAX},
    {"header-rows",   0,   READERS, OPTION_NUMBER, IN(input.text.header_rows), "N", "the header has N rows; the first has the names", 1, INT64_MAX},
    {"comment",       0,   READERS, OPTION_BYTE,   IN(input.text.comment), "C", "skip rows that start with C", 1, 0},
    {"quote",         0,   READERS, OPTION_BYTE,   IN(input.text.quote), "C|none", "the quote character", 1, 0},
    {"escape",        0,   READERS, OPTION_BYTE,   IN(input.text.escape), "C", "within quotes, makes the next character plain text", 0, 0},
    {"trim",          0,   READERS, OPTION_SWITCH, IN(input.text.trims), NULL, "blanks round a cell are no part of it", 0, 0},
    {"keep-blank",    0,   READERS, OPTION_SWITCH, IN(input.text.keep_blank), NULL, "read blank rows as missing values", 0, 0},
    {"null",          0,   READERS, OPTION_TEXTS,  IN(input.text.nulls), "TEXT", "a cell that means missing; repeatable", 0, 0},
    {"decimal-comma", 0,   READERS, OPTION_SWITCH, IN(input.text.style.decimal_comma), NULL, "numbers are written 1,5", 0, 0},
    {"thousands",     0,   READERS, OPTION_BYTE,   IN(input.text.style.thousands), "C", "the mark between thousands", 0, 0},
    {"time-format",   0,   READERS, OPTION_TEXT,   IN(input.text.time_format), "STRPTIME", "how times are written, such as %d/%m/%Y", 0, 0},
    {"encoding",      0,   READERS, OPTION_TEXT,   IN(input.text.encoding), "NAME", "as iconv names it; the output is UTF-8", 0, 0},

    HEADING(STREAMS | SCHEMA | BENCH, "Output"),
    {"to",            0,   SCHEMA,     OPTION_CHOICE, AT(schema_form), "table|json|c|numpy", "default: table", SCHEMA_TABLE, 0},
    {"output",        'o', STREAMS,    OPTION_TEXT,   IN(output.path), "FILE", "appears whole or not at all; may be the input", 0, 0},
    {"to",            0,   STREAMS,    OPTION_FORMAT, IN(output.format), "FORMAT", "default: by the extension of -o, else text", 0, 0},
    {"only",          0,   STREAMS,    OPTION_SWITCH, IN(output.only), NULL, "write the results alone", 0, 0},
    {"select",        0,   STREAMS | BENCH, OPTION_NAMES, IN(output.select), "A,B", "write just these columns, in this order", 0, 0},
    {"where",         0,   STREAMS | BENCH, OPTION_TEXTS, IN(output.where), "EXPR", "write only rows for which this is true", 0, 0},
    {"as",            0,   STREAMS,    OPTION_NAMES,  IN(output.as), "A,B", "names for the results", 0, 0},
    {"row-number",    0,   STREAMS,    OPTION_SWITCH, IN(output.row_number), NULL, "a first column, row: the record's place, from 0", 0, 0},
    {"count",         0,   STREAMS,    OPTION_SWITCH, IN(output.count), NULL, "print only how many rows would be written", 0, 0},
    {"no-header-out", 0,   STREAMS,    OPTION_SWITCH, IN(output.no_header), NULL, "write no header", 0, 0},
    {"spreadsheet",   0,   STREAMS,    OPTION_SWITCH, IN(output.spreadsheet), NULL, "keep text from being run as a formula", 0, 0},
    {"precision",     0,   STREAMS,    OPTION_NUMBER, IN(output.precision), "N", "decimals of results that are not integers", 0, MAX_PRECISION},
    {"fill",          0,   STREAMS,    OPTION_TEXT,   IN(output.fill), "VALUE", "stands for a missing integer in binary output", 0, 0},
    {"schema-out",    0,   STREAMS,    OPTION_TEXT,   IN(output.schema_path), "FILE", "write the output's schema", 0, 0},

    HEADING(STREAMS | BENCH, "Where it runs"),
    {"backend",       0,   STREAMS | BENCH, OPTION_CHOICE, AT(job.backend), "auto|cpu|cuda", "default: $SEAM_BACKEND, else auto", BACKEND_AUTO, 0},
    {"device",        0,   STREAMS | BENCH, OPTION_NUMBER, AT(job.device), "N", "the GPU, as `seam info` numbers them", 0, INT32_MAX},
    {"part",          0,   STREAMS,         OPTION_TEXT,   AT(job.part), "K/N", "write share K of N, from 0; they join to the whole", 0, 0},
    {"threads",       0,   STREAMS,         OPTION_NUMBER, AT(job.threads), "N", "default: one for each core", 1, MAX_THREADS},
    {"batch-rows",    0,   STREAMS,         OPTION_NUMBER, AT(job.batch_rows), "N", "the most rows taken at a time", 1, INT64_MAX},
    {"isa",           0,   STREAMS | BENCH, OPTION_TEXT,   IN(settings.isa), "scalar|avx2|avx512|neon", "default: the best here", 0, 0},
    {"checked",       0,   STREAMS | BENCH, OPTION_SWITCH, AT(job.checked), NULL, "GPU kernels test the bounds of every access", 0, 0},
    {"dump-kernel",   0,   STREAMS,         OPTION_SWITCH, AT(job.dump_kernel), NULL, "print the command's CUDA source, and stop", 0, 0},
    {"stats",         0,   STREAMS,         OPTION_SWITCH, AT(stats), NULL, "a JSON line of counts and times, on standard error", 0, 0},
    {"progress",      0,   STREAMS,         OPTION_SWITCH, AT(progress), NULL, "show progress even if standard error is no terminal", 0, 0},
    {"help",          'h', EVERY,           OPTION_SWITCH, AT(help), NULL, "show this", 0, 0},
    {0},
};
/* clang-format on */
