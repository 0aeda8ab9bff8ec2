#include "core/thread.h"

#include "core/shape.h"

#include <signal.h>
#include <stdint.h>

enum { LEAST_STACK_BYTES = 8 << 20 };

size_t brt_default_stack_bytes(void)
{
    size_t bytes;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &bytes);
    pthread_attr_destroy(&attributes);
    return bytes;
}

size_t brt_free_stack_bytes(void)
{
    static _Thread_local void *lowest;
    static _Thread_local size_t bytes;
    pthread_attr_t attributes;
    if (!lowest && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &bytes);
        pthread_attr_destroy(&attributes);
    }
    size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest;
    return left < bytes ? left : 0;
}

bool brt_start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, brt_max(brt_default_stack_bytes(), LEAST_STACK_BYTES));
    sigset_t blocked, original;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    pthread_sigmask(SIG_SETMASK, &blocked, &original);
    bool started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &original, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

typedef struct errand {
    brt_task *task;
    void *context;
    brt_error *error;
    bool succeeded;
} errand;

static void *run_errand(void *argument)
{
    errand *self = argument;
    self->succeeded = self->task(self->context, self->error);
    return NULL;
}

bool brt_run_apart(brt_task *task, void *context, brt_error *error)
{
    errand self = {task, context, error, false};
    pthread_t thread;
    if (!brt_start_thread(&thread, run_errand, &self))
        return BRT_FAIL(error, "cannot start a thread");
    int cancellation; /* which would take this stack from under the task */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    pthread_join(thread, NULL);
    pthread_setcancelstate(cancellation, NULL);
    return self.succeeded;
}
