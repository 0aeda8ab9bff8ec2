/* Drivers built on LLVM replace the process's signal handlers when they start or first compile.
 * These two go around such calls, and put back the handlers that the program had installed. */
#ifndef BROOK_OCL_SIGNALS_H
#define BROOK_OCL_SIGNALS_H

#include <signal.h>

enum { BRT_STANDARD_SIGNALS = 32 };

typedef struct brt_signals {
    struct sigaction actions[BRT_STANDARD_SIGNALS];
} brt_signals;

static inline void brt_save_signals(brt_signals *saved)
{
    for (int number = 1; number < BRT_STANDARD_SIGNALS; number++)
        if (sigaction(number, NULL, &saved->actions[number]) != 0)
            saved->actions[number].sa_handler = SIG_DFL;
}

/* A signal that had no handler is left alone, as another thread may have given it one meanwhile. */
static inline void brt_restore_signals(const brt_signals *saved)
{
    for (int number = 1; number < BRT_STANDARD_SIGNALS; number++)
        if (saved->actions[number].sa_handler != SIG_DFL)
            sigaction(number, &saved->actions[number], NULL);
}

#endif
