#include "cli/commands.h"
#include "format/sink.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static void clean_up_and_die(int number)
{
    sink_abandon_all(); // NOLINT(bugprone-signal-handler): it only unlinks
    signal(number, SIG_DFL);
    raise(number);
}

/* A standard stream that is closed must go on failing, not become the next file that is opened. */
static void hold_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int main(int argc, char **argv)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (signal(fatal[i], SIG_IGN) != SIG_IGN) /* under nohup, stay deaf */
            signal(fatal[i], clean_up_and_die);
    signal(SIGXFSZ, SIG_IGN); /* the write fails instead, and is reported */
    hold_standard_descriptors();
    return seam_main(argc, argv);
}
