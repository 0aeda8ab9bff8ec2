/* Run-time errors. Whoever finds one describes it and returns false; the public function that was
 * called reports it, once no lock is held. */
#ifndef BROOK_CORE_ERROR_H
#define BROOK_CORE_ERROR_H

#include <brook/brook.h>
#include <stdbool.h>

#define BRT_PRINTF(format_at) __attribute__((format(printf, (format_at), (format_at) + 1)))

typedef struct brt_error {
    char text[4096];
} brt_error;

BRT_PRINTF(2) __attribute__((cold)) void brt_describe(brt_error *, const char *format, ...);

/* Describes the error and is false. */
#define BRT_FAIL(...) (brt_describe(__VA_ARGS__), false)

/* Hands "file:line: error: subject: text" to the handler, or prints it and exits. */
BRT_PRINTF(3)
__attribute__((cold)) void brt_report(brt_site, const brt_error *, const char *subject, ...);

/* Whether this thread's errors attach to a brook::Stream instead. */
bool brt_errors_are_caught(void);

#endif
