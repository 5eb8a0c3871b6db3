#include "cli/commands.h"
#include "io/descriptor.h"
#include "io/sink.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static pthread_t main_thread;

/* Removes unfinished output, and dies of the signal. The work is passed to the main thread: no other makes files, so
 * none can appear meanwhile. */
static void clean_up_and_die(int number)
{
    if (!pthread_equal(pthread_self(), main_thread)) {
        pthread_kill(main_thread, number);
        return;
    }
    sink_abandon_all();
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_signal(int number)
{
    struct sigaction before, action = {.sa_handler = clean_up_and_die, .sa_flags = SA_RESTART};
    if (sigaction(number, NULL, &before) == 0 &&
        before.sa_handler == SIG_DFL) /* a signal that is ignored, as under nohup, stays so */
        sigaction(number, &action, NULL);
}

/* Catches every signal that ends a process, except the signals of a crash. */
static void catch_fatal_signals(void)
{
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE,   SIGTERM, SIGALRM, SIGUSR1,
                                SIGUSR2, SIGXCPU, SIGPROF, SIGVTALRM, SIGIO,   SIGPWR,  SIGSTKFLT};
    main_thread = pthread_self();
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        catch_signal(fatal[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        catch_signal(number);
}

/* Fills each closed standard descriptor with one that cannot be used. Otherwise the next file opened would take its
 * number. */
static void hold_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

/* Another process may have made a shared pipe or terminal non-blocking, and stdio's own streams then drop what does not
 * fit. glibc lets a program replace them. */
static void make_standard_streams_wait(void)
{
    FILE *output = descriptor_open_stream(STDOUT_FILENO, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF);
    FILE *errors = descriptor_open_stream(STDERR_FILENO, _IONBF);
    stdout = output ? output : stdout;
    stderr = errors ? errors : stderr;
}

/* Raises the limit on open files, since --zip takes any number. */
static void allow_all_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/* Grows the main stack now: under a cap on memory, failing to grow it later would be a crash. Other threads get their
 * whole stacks when they start. */
static __attribute__((noinline)) void claim_stack(void)
{
    volatile char room[384 << 10];
    room[0] = 0;
    (void)room[0];
}

int main(int argc, char **argv)
{
    claim_stack();
    catch_fatal_signals();
    signal(SIGXFSZ, SIG_IGN); /* the write fails instead, and is reported */
    hold_standard_descriptors();
    make_standard_streams_wait();
    allow_all_descriptors();
    return seam_main(argc, argv);
}
