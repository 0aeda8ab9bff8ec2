/* Private: what C++ and Python need of the runtime, beyond what generated code does. */
#ifndef BROOK_PRIVATE_CXX_H
#define BROOK_PRIVATE_CXX_H

#include <brook/private/call.h>

/* Starts the runtime on a value of BRT_RUNTIME, or for NULL on the environment's. */
BRT_API void brt_start(brt_site, const char *runtime);
/* "cpu" or "ocl", or NULL if the runtime cannot start. */
BRT_API const char *brt_runtime_name(void);

/* Takes a thread's errors in place of the handler. */
typedef struct brt_catcher {
    void (*receive)(struct brt_catcher *, const char *message);
} brt_catcher;

/* Installs a catcher, or none, and returns the one before it. */
BRT_API brt_catcher *brt_catch(brt_catcher *);

/* Reports an error that the headers found. */
BRT_API void brt_raise(brt_site, const char *subject, const char *text);

/* Waits until a stream has its contents, and reports it if a failed call left it without. */
BRT_API void brt_await(brt_site, brt_stream);
/* Drops what brt_domain_offset and brt_domain_size set, for a call that is not made. */
BRT_API void brt_forget_domain(const brt_kernel *);

/* An error that the program has yet to ask for. Unless it is settled as heard, it goes to the
 * handler then, or at exit. Without memory to keep it, it goes there at once and the result is
 * NULL. */
typedef struct brt_debt brt_debt;
BRT_API brt_debt *brt_owe(brt_site, const char *cause);
BRT_API void brt_settle(brt_debt *, int is_heard);

BRT_API int brt_rank(brt_stream);
/* For a whole stream that is made again from its saved elements: the rest become padding. */
BRT_API void brt_restore_pushed(brt_site, brt_stream, long long count);

#endif
