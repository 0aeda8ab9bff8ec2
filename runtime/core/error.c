/* Formats run-time errors and delivers them. */
#include "core/error.h"

#include <brook/private/cxx.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static _Atomic(brt_error_handler) installed_handler;
static _Thread_local brt_catcher *catcher;

void brt_set_error_handler(brt_error_handler handler)
{
    atomic_store(&installed_handler, handler);
}

brt_catcher *brt_catch(brt_catcher *next)
{
    brt_catcher *previous = catcher;
    catcher = next;
    return previous;
}

bool brt_errors_are_caught(void)
{
    return catcher;
}

void brt_describe(brt_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
}

static _Noreturn void stop(const char *message)
{
    static atomic_flag exiting = ATOMIC_FLAG_INIT;
    fprintf(stderr, "%s\n", message);
    if (!atomic_flag_test_and_set(&exiting))
        exit(1);
    /* Another thread or an exit handler has failed too, and exit may be called only once. */
    fflush(NULL);
    _Exit(1);
}

static void deliver(const char *message)
{
    brt_error_handler handler = atomic_load(&installed_handler);
    if (catcher)
        catcher->receive(catcher, message);
    else if (handler)
        handler(message);
    else
        stop(message);
}

void brt_report(brt_site site, const brt_error *error, const char *subject, ...)
{
    char name[256];
    va_list arguments;
    va_start(arguments, subject);
    vsnprintf(name, sizeof name, subject, arguments);
    va_end(arguments);

    char message[2 * sizeof error->text];
    if (site.file)
        snprintf(message, sizeof message, "%.2048s:%d: error: %s: %s", site.file, site.line, name,
                 error->text);
    else
        snprintf(message, sizeof message, "brook: error: %s: %s", name, error->text);

    deliver(message);
}

void brt_raise(brt_site site, const char *subject, const char *text)
{
    brt_error error;
    brt_describe(&error, "%s", text);
    brt_report(site, &error, "%s", subject);
}
