/* Keeps the driver from changing the process. The threads that it starts inherit their starter's
 * signal mask, and its compiler wants a large stack and the default floating-point modes. One that
 * is built on LLVM also replaces signal handlers when it starts or first compiles. */
#include "ocl/ocl.h"

#include <fenv.h>
#include <link.h>
#include <signal.h>

typedef struct search {
    uintptr_t address;
    size_t passed;
} search;

static int holds_address(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    search *self = context;
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_LOAD &&
            self->address - object->dlpi_addr - object->dlpi_phdr[i].p_vaddr <
                object->dlpi_phdr[i].p_memsz)
            return true;
    self->passed++;
    return false;
}

/* Those that were loaded before the one that holds the address; all, if none does. */
static size_t count_objects_before(uintptr_t address)
{
    search self = {address, 0};
    dl_iterate_phdr(holds_address, &self);
    return self.passed;
}

/* The program and its libraries. A driver is loaded later. */
static size_t objects_at_start;

__attribute__((constructor)) static void count_objects_at_start(void)
{
    objects_at_start = count_objects_before(0);
}

static bool is_the_programs(void (*handler)(int))
{
    return handler == SIG_IGN || count_objects_before((uintptr_t)handler) < objects_at_start;
}

/* Another of the program's threads may have given a signal its first handler meanwhile. */
static void restore_action(int number, const struct sigaction *saved)
{
    struct sigaction now;
    if (sigaction(number, NULL, &now) == 0 && now.sa_handler != saved->sa_handler &&
        !(saved->sa_handler == SIG_DFL && is_the_programs(now.sa_handler)))
        sigaction(number, saved, NULL);
}

typedef struct visit {
    brt_task *task;
    void *context;
} visit;

/* LLVM also gives the thread a signal stack, which AddressSanitizer would try to unmap. */
static bool visit_driver(void *context, brt_error *error)
{
    const visit *self = context;
    struct sigaction actions[NSIG] = {0};
    stack_t signal_stack;
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &actions[number]);
    sigaltstack(NULL, &signal_stack);
    fesetenv(FE_DFL_ENV);
    bool succeeded = self->task(self->context, error);
    sigaltstack(&signal_stack, NULL);
    for (int number = 1; number < NSIG; number++)
        restore_action(number, &actions[number]);
    return succeeded;
}

/* LLVM's handlers swallow these signals, so they wait until the program's are back. The others,
 * such as Ctrl-C, it passes on. */
bool brt_ocl_contain(brt_task *task, void *context, brt_error *error)
{
    static const int swallowed[] = {SIGQUIT, SIGUSR1, SIGXCPU, SIGXFSZ, SIGABRT, SIGSYS};
    sigset_t held, original;
    sigemptyset(&held);
    for (size_t i = 0; i < sizeof swallowed / sizeof *swallowed; i++)
        sigaddset(&held, swallowed[i]);
    pthread_sigmask(SIG_BLOCK, &held, &original);
    bool succeeded = brt_run_apart(visit_driver, &(visit){task, context}, error);
    pthread_sigmask(SIG_SETMASK, &original, NULL);
    return succeeded;
}
