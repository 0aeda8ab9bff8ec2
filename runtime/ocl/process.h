/* Drivers built on LLVM replace the process's signal handlers when they start or first compile, and
 * their compilers expect the default floating-point modes. These two go around such calls. */
#ifndef BROOK_OCL_PROCESS_H
#define BROOK_OCL_PROCESS_H

#include <fenv.h>
#include <signal.h>

enum { BRT_STANDARD_SIGNALS = 32 };

typedef struct brt_process_state {
    struct sigaction actions[BRT_STANDARD_SIGNALS];
    fenv_t environment;
} brt_process_state;

static inline void brt_save_process_state(brt_process_state *saved)
{
    for (int number = 1; number < BRT_STANDARD_SIGNALS; number++)
        if (sigaction(number, NULL, &saved->actions[number]) != 0)
            saved->actions[number].sa_handler = SIG_DFL;
    fegetenv(&saved->environment);
    fesetenv(FE_DFL_ENV);
}

/* A signal that had no handler is left alone, as another thread may have given it one meanwhile.
 * Not so SIGFPE: with PoCL's handler, the program's own divisions by zero would pass unnoticed. */
static inline void brt_restore_process_state(const brt_process_state *saved)
{
    fesetenv(&saved->environment);
    for (int number = 1; number < BRT_STANDARD_SIGNALS; number++)
        if (saved->actions[number].sa_handler != SIG_DFL || number == SIGFPE)
            sigaction(number, &saved->actions[number], NULL);
}

#endif
