/* The runtime's own threads. They have a roomy stack whatever `ulimit -s` says, and block every
 * signal that is not their own fault, leaving those to the program's threads. */
#ifndef BROOK_CORE_THREAD_H
#define BROOK_CORE_THREAD_H

#include "core/error.h"

#include <pthread.h>
#include <stddef.h>

typedef bool brt_task(void *context, brt_error *);

bool brt_start_thread(pthread_t *, void *(*run)(void *), void *argument);

/* Runs the task on such a thread, and waits for its result. */
bool brt_run_apart(brt_task *, void *context, brt_error *);

/* The stack of a thread whose starter asks for no size. */
size_t brt_default_stack_bytes(void);

/* What the caller has left of its stack; 0 if that is unknown, as in a coroutine. */
size_t brt_free_stack_bytes(void);

#endif
