/* peak_memory COMMAND...: runs it, then prints its peak resident KiB as the last line of standard error.
 * The kernel's count for a child starts from its parent's size, so the parent has to be something this small. */
#include <err.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: peak_memory COMMAND...");
    pid_t child = fork();
    if (!child)
        execvp(argv[1], argv + 1);
    int status;
    struct rusage usage;
    if (child <= 0 || wait4(child, &status, 0, &usage) < 0)
        err(127, "%s", argv[1]);
    fprintf(stderr, "%ld\n", usage.ru_maxrss);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
