/* The device that the environment or the program selects. */
#ifndef BROOK_CORE_DEVICE_H
#define BROOK_CORE_DEVICE_H

#include "core/backend.h"

/* Opens it on first use. If that failed, every use returns NULL and the same error. */
brt_device *brt_default_device(brt_error *);
/* NULL unless it is open already. */
brt_device *brt_started_device(void);

typedef struct brt_device_choice {
    const char *runtime; /* a value of BRT_RUNTIME */
    void *queue;         /* the program's cl_command_queue, or NULL */
} brt_device_choice;

/* The same, but the program chooses. It is an error if another backend is open already. */
brt_device *brt_choose_device(brt_device_choice, brt_error *);

/* A further device, on "cpu" or "ocl". The child of a fork must pass it to brt_device_forked. */
brt_device *brt_open_backend(const char *name, brt_error *);
void brt_device_forked(brt_device *);

/* For a backend's `open`, which fills in the identity and the buffer pool itself. */
bool brt_device_init(brt_device *, const brt_backend *, brt_error *);

/* Makes exit wait for queued work, ahead of every exit handler registered so far. */
void brt_finish_at_exit(void);

#endif
