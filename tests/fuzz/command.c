#include "command.h"

#include "base/utf8.h"
#include "cli/commands.h"

#include <sys/mman.h>
#include <unistd.h>

/* Makes `fd` an empty file in memory. */
static void start_afresh(int fd)
{
    int file = memfd_create("fuzz", 0);
    REQUIRE(file >= 0 && dup2(file, fd) == fd && close(file) == 0);
}

void command_add(Arena *arena, NameList *command, const char *words)
{
    char *rest = arena_copy(arena, words, strlen(words));
    for (char *word; (word = strtok_r(rest, " ", &rest));)
        *ARENA_PUSH(arena, command->names, command->count) = word;
}

void command_feed(const void *bytes, size_t size)
{
    start_afresh(STDIN_FILENO);
    REQUIRE(write(STDIN_FILENO, bytes, size) == (ssize_t)size);
}

/* Only the stream is replaced: the sanitizers report to the descriptor. */
static int run_quietly(Arena *arena, NameList words, const char **message)
{
    char *text = ARENA_NEW(arena, char, (1 + UTF8_SHOWN_PER_BYTE) * sizeof(Error));
    FILE *loud = stderr, *quiet = fmemopen(text, (1 + UTF8_SHOWN_PER_BYTE) * sizeof(Error), "w");
    REQUIRE(quiet);
    stderr = quiet;
    int code = seam_main((int)words.count - 1, (char **)words.names);
    stderr = loud;
    fclose(quiet);
    *message = text;
    return code;
}

Answer command_run(Arena *arena, NameList command, const char *more)
{
    NameList words = {0};
    command_add(arena, &words, "seam");
    for (size_t i = 0; i < command.count; i++)
        *ARENA_PUSH(arena, words.names, words.count) = command.names[i];
    command_add(arena, &words, "--backend cpu --threads 1");
    command_add(arena, &words, more);
    *ARENA_PUSH(arena, words.names, words.count) = NULL;

    start_afresh(STDOUT_FILENO);
    REQUIRE(lseek(STDIN_FILENO, 0, SEEK_SET) == 0);
    Answer answer = {0};
    answer.code = run_quietly(arena, words, &answer.message);
    answer.output_size = (size_t)lseek(STDOUT_FILENO, 0, SEEK_END);
    char *output = ARENA_NEW(arena, char, answer.output_size + 1);
    REQUIRE(pread(STDOUT_FILENO, output, answer.output_size, 0) == (ssize_t)answer.output_size);
    answer.output = output;
    REQUIRE(answer.code <= ERROR_USAGE || strstr(answer.message, "out of memory"));
    REQUIRE(!answer.code || strlen(answer.message) > strlen("seam: \n"));
    return answer;
}

void answers_agree(Answer a, Answer b)
{
    if (a.code == b.code && strcmp(a.message, b.message) == 0 && a.output_size == b.output_size &&
        memcmp(a.output, b.output, a.output_size) == 0)
        return;
    fprintf(stderr, "One command gave exit code %d:\n%s%s\nbut the other gave %d:\n%s%s\n", a.code, a.output, a.message,
            b.code, b.output, b.message);
    abort();
}

void command_check_reader(const char *format, NameList verbs, NameList options, const uint8_t *data, size_t size)
{
    Arena arena = {.exhausted = abort};
    const uint8_t *end = data + size, *mark = memrchr(data, 0xFF, size), *pick = mark ? mark + 1 : end;
    NameList command = {0};
    command_add(&arena, &command, verbs.names[pick < end ? *pick++ % verbs.count : 0]);
    command_add(&arena, &command, format);
    while (pick < end)
        command_add(&arena, &command, options.names[*pick++ % options.count]);
    command_feed(data, mark ? (size_t)(mark - data) : size);

    Answer scalar = command_run(&arena, command, "--isa scalar");
    answers_agree(scalar, command_run(&arena, command, ""));
    answers_agree(scalar, command_run(&arena, command, "--batch-rows 2"));
    arena_free(&arena);
}
