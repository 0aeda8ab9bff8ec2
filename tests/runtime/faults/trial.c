/* What may follow from a fault. A call that reports an error leaves its outputs unreadable, or, if
 * it was refused for an earlier failure, as they were. Every other stream has its right contents.
 */
#include "trial.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STREAMS = 8, MOST_VALUES = 1 << 20, MOST_ERRORS = 32, LONGEST_MESSAGE = 512 };

typedef struct contents {
    int count;
    int values[MOST_VALUES];
} contents;

typedef struct watched {
    brt_stream stream;
    int line; /* of the last call that writes it, or 0 */
    contents *before, *after;
} watched;

static const step *current;
static fault planned;
static atomic_bool is_armed;
static atomic_int calls;
static _Atomic(const char *) victim;
static char errors[MOST_ERRORS][LONGEST_MESSAGE];
static int error_count;
static watched streams[MOST_STREAMS];
static int stream_count;

void stop(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "step '%s', after call %d (%s) failed with %d%s:\n    ", current->name,
            planned.nth, victim ? victim : "none", planned.status,
            planned.lasts ? " for good" : "");
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    for (int i = 0; i < error_count; i++)
        fprintf(stderr, "\n    %s", errors[i]);
    fputs("\n", stderr);
    _Exit(1);
}

int next_status(const char *call)
{
    if (!is_armed || planned.nth == 0)
        return 0;
    int number = ++calls;
    if (number == planned.nth)
        victim = call;
    return number == planned.nth || (number > planned.nth && planned.lasts) ? planned.status : 0;
}

void begin_faults(void)
{
    is_armed = true;
}

static void keep_error(const char *message)
{
    if (error_count == MOST_ERRORS)
        stop("the errors do not end");
    snprintf(errors[error_count++], LONGEST_MESSAGE, "%s", message);
    if (!strstr(message, "workload.br:") && !strstr(message, "brook: error: brt_finish: "))
        stop("an error names no place");
}

bool has_failed(void)
{
    return error_count > 0;
}

int *expect_values(brt_stream stream, int count, int line)
{
    static contents room[MOST_STREAMS][2];
    watched *own = streams;
    while (own < streams + stream_count && own->stream != stream)
        own++;
    if (own == streams + MOST_STREAMS || count > MOST_VALUES)
        stop("the step is too large");
    if (own == streams + stream_count) {
        contents *pair = room[stream_count++];
        *own = (watched){brt_retain(stream), 0, &pair[0], &pair[1]};
        own->after->count = stream ? (int)streamCount(stream) : 0;
        memset(own->after->values, 0, (size_t)own->after->count * sizeof(int));
    }
    *own = (watched){own->stream, line, own->after, own->before};
    own->after->count = count;
    return own->after->values;
}

/* Whether one of the first errors belongs to the line and has the text. */
static bool says(int count, int line, const char *text)
{
    char place[64];
    snprintf(place, sizeof place, "workload.br:%d: error: ", line);
    for (int i = 0; i < count; i++)
        if (strstr(errors[i], place) && strstr(errors[i], text))
            return true;
    return false;
}

static bool read_back(brt_stream stream, contents *got)
{
    int earlier = error_count;
    got->count = (int)streamCount(stream);
    brt_write((brt_site){"workload.br", 0}, stream, got->values);
    return error_count == earlier;
}

static void compare(const watched *own, const contents *got, const contents *wanted)
{
    if (got->count != wanted->count)
        stop("the stream of line %d has %d values, not %d", own->line, got->count, wanted->count);
    for (int i = 0; i < got->count; i++)
        if (got->values[i] != wanted->values[i])
            stop("the stream of line %d has at %d %d, not %d", own->line, i, got->values[i],
                 wanted->values[i]);
}

static void check_stream(const watched *own, int reported)
{
    static contents got;
    if (read_back(own->stream, &got)) {
        bool is_refused =
            says(reported, own->line, "has no contents") || says(reported, own->line, "null");
        if (!is_refused && says(reported, own->line, ""))
            stop("line %d failed, but its output can be read", own->line);
        compare(own, &got, is_refused ? own->before : own->after);
        return;
    }
    if (own->line == 0 || !victim || !strstr(errors[error_count - 1], "failed at "))
        stop("the stream of line %d has lost its contents", own->line);
    own->after->count = got.count;
    streamRead(own->stream, own->after->values);
    if (!read_back(own->stream, &got))
        stop("the stream of line %d cannot be rewritten", own->line);
    compare(own, &got, own->after);
}

outcome run_trial(const step *which, fault plan)
{
    current = which;
    planned = plan;
    victim = NULL;
    calls = error_count = stream_count = 0;
    brt_set_error_handler(keep_error);
    which->run();
    brt_finish();
    is_armed = false;

    outcome result = {victim != NULL, has_failed()};
    if (result.reported && !result.struck)
        stop("an error has no cause");
    for (int i = 0, reported = error_count; i < stream_count; i++) {
        if (streams[i].stream)
            check_stream(&streams[i], reported);
        brt_release(streams[i].stream);
    }
    return result;
}
