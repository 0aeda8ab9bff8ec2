/* The operations on streams that only the C++ headers and the Python package use. */
#include "calls/calls.h"
#include "core/backend.h"
#include "core/handle.h"

#include <brook/private/cxx.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

int brt_rank(brt_stream handle)
{
    brt_window *stream BRT_BORROWED = brt_try_borrowing(handle);
    return stream ? stream->storage->rank : 0;
}

void brt_restore_pushed(brt_site site, brt_stream handle, long long count)
{
    brt_window *stream BRT_BORROWED = brt_borrow(site, handle, "streamPushed", "stream");
    if (stream && (size_t)count <= brt_volume(stream->box.extent))
        stream->storage->padding = brt_volume(stream->box.extent) - (size_t)count;
}

void brt_await(brt_site site, brt_stream handle)
{
    brt_window *stream BRT_BORROWED = brt_borrow(site, handle, "finish", "stream");
    if (!stream)
        return;
    brt_error error;
    brt_device *device = stream->storage->buffer->device;
    if (!brt_stream_ready_for_reading(stream, &error) || !device->backend->finish(device, &error))
        brt_report(site, &error, "finish of '%s'", stream->storage->name);
}

/* It points nowhere, as the library that wrote the stream may be closed first. */
struct brt_debt {
    brt_debt *next;
    bool is_reported;
    char file[1024];
    int line;
    brt_error error;
};

static pthread_mutex_t debts_lock = PTHREAD_MUTEX_INITIALIZER;
static brt_debt *debts;

static void report_debt(const brt_debt *debt)
{
    brt_catcher *catcher = brt_catch(NULL);
    brt_report((brt_site){*debt->file ? debt->file : NULL, debt->line}, &debt->error, "write");
    brt_catch(catcher);
}

/* The debts stay, for streams that are destroyed later still. */
static void report_debts(void)
{
    for (bool has_found = true; has_found;) {
        pthread_mutex_lock(&debts_lock);
        brt_debt *debt = debts, copy;
        while (debt && debt->is_reported)
            debt = debt->next;
        has_found = debt;
        if (has_found) {
            debt->is_reported = true;
            copy = *debt;
        }
        pthread_mutex_unlock(&debts_lock);
        if (has_found)
            report_debt(&copy);
    }
}

static void watch_for_exit(void)
{
    atexit(report_debts);
}

brt_debt *brt_owe(brt_site site, const char *cause)
{
    static pthread_once_t watching = PTHREAD_ONCE_INIT;
    pthread_once(&watching, watch_for_exit);
    brt_debt wanted = {.line = site.line}, *debt = malloc(sizeof *debt);
    snprintf(wanted.file, sizeof wanted.file, "%s", site.file ? site.file : "");
    brt_describe(&wanted.error,
                 "it gave no valid elements, and error() was not called afterwards: %s", cause);
    if (!debt) {
        report_debt(&wanted);
        return NULL;
    }
    pthread_mutex_lock(&debts_lock);
    wanted.next = debts;
    *debt = wanted;
    debts = debt;
    pthread_mutex_unlock(&debts_lock);
    return debt;
}

void brt_settle(brt_debt *debt, int is_heard)
{
    pthread_mutex_lock(&debts_lock);
    brt_debt **link = &debts;
    while (*link != debt)
        link = &(*link)->next;
    *link = debt->next;
    pthread_mutex_unlock(&debts_lock);
    if (!is_heard && !debt->is_reported)
        report_debt(debt);
    free(debt);
}
