/* Runs many seam commands in one process, so that CUDA starts once.
 *
 * Each line of standard input is a JSON array: the files for standard output and standard error, then the arguments.
 * The answer is a line with the exit code. */
#include "cli/commands.h"

#include <cjson/cJSON.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static void redirect(int fd, const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (file < 0 || dup2(file, fd) < 0) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    close(file);
}

static int run_command(const cJSON *words)
{
    int count = cJSON_GetArraySize(words), argc = 0;
    char **argv = calloc((size_t)count + 1, sizeof *argv);
    if (!argv)
        abort();
    for (const cJSON *word = words->child; word; word = word->next)
        argv[argc++] = word->valuestring;
    if (argc < 2 || !argv[0] || !argv[1])
        abort();
    redirect(STDOUT_FILENO, argv[0]);
    redirect(STDERR_FILENO, argv[1]);
    int code = seam_main(argc - 1, argv + 1);
    free(argv);
    return code;
}

int main(void)
{
    int answers = dup(STDOUT_FILENO), complaints = dup(STDERR_FILENO);
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        cJSON *words = cJSON_Parse(line);
        int code = run_command(words);
        cJSON_Delete(words);
        dup2(answers, STDOUT_FILENO); /* a sanitizer's last words must not land in a command's files */
        dup2(complaints, STDERR_FILENO);
        dprintf(answers, "%d\n", code);
    }
    free(line);
    return 0;
}
