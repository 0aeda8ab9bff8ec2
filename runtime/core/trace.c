/* BRT_TRACE: writes the events as a JSON array in Chrome's trace format. Each is written at once,
 * and viewers accept an array that was never closed, so a crash loses nothing. */
#include "base/json.h"
#include "core/observer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int file = -1;
static bool has_events;

static void stop(void)
{
    if (file >= 0)
        close(file);
    file = -1;
}

/* The program's own work is worth more than its trace. */
static void give_up(void)
{
    fprintf(stderr, "brook: warning: cannot write BRT_TRACE, so it ends here: %s\n",
            strerror(errno));
    stop();
}

static void append(const char *text)
{
    while (*text && file >= 0) {
        ssize_t written = write(file, text, strlen(text));
        if (written >= 0)
            text += written;
        else if (errno != EINTR)
            give_up();
    }
}

bool brt_trace_open(const char *path, brt_error *error)
{
    file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0)
        return BRT_FAIL(error, "cannot write BRT_TRACE '%s': %s", path, strerror(errno));
    append("[");
    return true;
}

static void print_string(FILE *json, const char *string)
{
    fputc('"', json);
    while (*string)
        fputs(json_escape_next(&string, STRAYS_REPLACED).bytes, json);
    fputc('"', json);
}

/* In microseconds. %f would follow the program's locale. */
static void print_time(FILE *json, const char *key, double seconds)
{
    long long nanoseconds = (long long)(seconds * 1e9);
    fprintf(json, ",\"%s\":%lld.%03lld", key, nanoseconds / 1000, nanoseconds % 1000);
}

static void print_event(FILE *json, const brt_event *event)
{
    static int threads;
    static _Thread_local int thread;
    if (!thread)
        thread = ++threads;
    fprintf(json, "%s\n{\"name\":", has_events ? "," : "");
    print_string(json, event->name);
    fprintf(json, ",\"cat\":\"%s\",\"ph\":\"X\",\"pid\":%d,\"tid\":%d", event->category,
            (int)getpid(), thread);
    print_time(json, "ts", event->start);
    print_time(json, "dur", event->seconds);
    fprintf(json, ",\"args\":{\"bytes\":%zu", event->bytes);
    if (event->site.file) {
        fputs(",\"file\":", json);
        print_string(json, event->site.file);
        fprintf(json, ",\"line\":%d", event->site.line);
    }
    fputs("}}", json);
    has_events = true;
}

void brt_trace_add(const brt_event *event)
{
    if (file < 0)
        return;
    char *text = NULL;
    size_t size;
    FILE *json = open_memstream(&text, &size);
    if (json)
        print_event(json, event);
    if (json && fclose(json) == 0 && text)
        append(text);
    else
        give_up();
    free(text);
}

void brt_trace_close(void)
{
    append("\n]\n");
    stop();
}

/* The file is the parent's. */
void brt_trace_forked(void)
{
    stop();
}
