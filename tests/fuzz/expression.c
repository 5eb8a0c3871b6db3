/* Expressions, parsed, planned and run. Their results must not depend on the instruction set or the batches, nor on
 * --by when all rows are one group.
 *
 * Each line of an input is a let, which later ones may use: a, b, c and so on. */
#include "command.h"

/* The typed columns and the untyped x, y, when and word each have their extremes and a missing value. */
static const char types[] =
    "-t i:i64,u:u64,n:i8,r:f32,half:f16,ok:bool,t:timestamp(ms),day:timestamp(d),s:string,v:i32[3]";
static const char table[] =
    "one,i,u,n,r,half,ok,t,day,s,v[0],v[1],v[2],x,y,when,word\n"
    "1,3,7,2,1.5,0.5,1,2024-03-01T12:00:00.5Z,2024-03-01,ab,1,2,3,12.8,2,2024-03-01T09:00Z,ab\n"
    "1,-4,0,0,-0,2,0,2024-02-29,1969-12-31,ab,0,-1,5,-10.625,0,2024-03-02,NA\n"
    "1,,,,,,,,,,,,,,,,\n"
    "1,0,1,1,nan,inf,1,0,0,\"c,d\",7,7,7,1e3,-1,2024-03-01T09:00:00.25+01:00,007\n"
    "1,9223372036854775807,18446744073709551615,127,3e38,65504,0,9999-12-31,9999-12-31,z,2147483647,0,1,"
    "18446744073709551615,0.000000000000000001,9999-12-31,7\n"
    "1,-9223372036854775808,9223372036854775808,-128,-inf,-0,1,-1,-1,\xC3\xA9,-2147483648,2,0,"
    "-9223372036854775808,nan,0000-01-01,x\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {.exhausted = abort};
    NameList command = {0};
    command_add(&arena, &command, "eval --only");
    command_add(&arena, &command, types);
    char *rest = fuzz_string(&arena, data, size), *line;
    bool has_next = strcasestr(rest, "next");
    for (char name = 'a'; name <= 'h' && (line = strtok_r(rest, "\n", &rest)); name++)
        *ARENA_PUSH(&arena, command.names, command.count) = arena_printf(&arena, "--let=%c=%s", name, line);
    command_feed(table, strlen(table));

    Answer scalar = command_run(&arena, command, "--isa scalar");
    if (scalar.code != ERROR_USAGE) {
        answers_agree(scalar, command_run(&arena, command, "--batch-rows 4"));
        Answer grouped = command_run(&arena, command, "--by one --batch-rows 4");
        /* Under --by, rows wait for `next`. So an error may end the output sooner, and deep nests have a lower limit.
         */
        if (!has_next || (!scalar.code && grouped.code != ERROR_USAGE))
            answers_agree(scalar, grouped);
    }
    arena_free(&arena);
    return 0;
}
