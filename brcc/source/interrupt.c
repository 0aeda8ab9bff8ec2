#include "source/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"

static const int interrupts[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU, SIGXFSZ};

static volatile sig_atomic_t holds, received, child_group;

static sigset_t interrupt_set(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(interrupts); i++)
        sigaddset(&set, interrupts[i]);
    return set;
}

/* A compiler's driver passes no signal on to its parts. brcc adopts them, so that it knows when the
 * last one has stopped writing. */
static void kill_child_group(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    kill(-child_group, SIGKILL);
    while (waitpid(-child_group, NULL, 0) > 0)
        continue;
    child_group = 0;
}

static void end_by(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void on_interrupt(int number)
{
    int reason = errno;
    received = number;
    if (child_group > 0)
        kill_child_group();
    if (holds == 0)
        end_by(number);
    errno = reason;
}

void catch_interrupts(void)
{
    struct sigaction action = {.sa_handler = on_interrupt, .sa_mask = interrupt_set()}, old;
    for (size_t i = 0; i < COUNT_OF(interrupts); i++)
        if (sigaction(interrupts[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(interrupts[i], &action, NULL);
}

void hold_interrupts(void)
{
    holds++;
}

void release_interrupts(void)
{
    if (--holds == 0 && received)
        end_by(received);
}

bool is_interrupted(void)
{
    return received != 0;
}

pid_t fork_interruptibly(void)
{
    sigset_t set = interrupt_set(), earlier;
    sigprocmask(SIG_BLOCK, &set, &earlier);
    pid_t child = received ? -1 : fork();
    if (child >= 0)
        setpgid(child, 0);
    if (child == 0) {
        holds = 0;
        signal(SIGTTOU, SIG_IGN);         /* its group is in the terminal's background */
        prctl(PR_SET_PDEATHSIG, SIGTERM); /* for a signal that brcc cannot catch */
    }
    child_group = child;
    sigprocmask(SIG_SETMASK, &earlier, NULL);
    return child;
}

void forget_child(void)
{
    child_group = 0;
}
