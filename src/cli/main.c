#include "cli/commands.h"
#include "format/sink.h"

#include <signal.h>

static void clean_up_and_die(int number)
{
    sink_abandon_all();
    signal(number, SIG_DFL);
    raise(number);
}

int main(int argc, char **argv)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (signal(fatal[i], SIG_IGN) != SIG_IGN) /* under nohup, stay deaf */
            signal(fatal[i], clean_up_and_die);
    signal(SIGXFSZ, SIG_IGN); /* the write fails instead, and is reported */
    return seam_main(argc, argv);
}
