/* printf and assert. The reporter chains each element's entries in a log, and runs again if that
 * was too small. The host formats them, in the order of the elements. */
#include "calls/debug.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { LOG = 1, FIRST_ROOM = 256 };

typedef struct log_entry {
    uint32_t note, link, low, high;
} log_entry;

static bool print_note(brt_inquiry *self, const brt_note *note, uint64_t bits)
{
    char line[256];
    int length = brt_format_note(line, sizeof line, note, bits);
    if (length < 0)
        return BRT_FAIL(&self->error, "printf cannot format its text");
    char *text = (size_t)length < sizeof line ? line : malloc((size_t)length + 1);
    if (!text)
        return BRT_FAIL(&self->error, "out of memory");
    if (text != line)
        brt_format_note(text, (size_t)length + 1, note, bits);
    fwrite(text, 1, (size_t)length, stdout);
    if (text != line)
        free(text);
    return true;
}

/* Makes a chain run from its first entry to its last, and returns the first's place. */
static uint32_t reverse_chain(log_entry *log, uint32_t last)
{
    uint32_t first = 0;
    while (last != 0) {
        uint32_t earlier = log[last].link;
        log[last].link = first;
        first = last;
        last = earlier;
    }
    return first;
}

/* Stops at a failed assert, and leaves its note in `fault`. */
static bool print_chain(brt_inquiry *self, log_entry *log, uint32_t last, const brt_note **fault)
{
    const brt_note *notes = self->reporter->notes;
    for (uint32_t at = reverse_chain(log, last); at != 0 && !*fault; at = log[at].link) {
        const brt_note *note = &notes[log[at].note - 1];
        if (note->is_fault)
            *fault = note;
        else if (!print_note(self, note, (uint64_t)log[at].high << 32 | log[at].low))
            return false;
    }
    return true;
}

static bool print_log(brt_inquiry *self, log_entry *log, brt_window *last)
{
    uint32_t *lasts = brt_host_copy(last, &self->error);
    if (!lasts)
        return brt_give_up(self);
    const brt_note *fault = NULL;
    size_t count = brt_volume(self->launch), next = 0;
    bool is_printed = true;
    flockfile(stdout);
    while (next < count && is_printed && !fault)
        is_printed = print_chain(self, log, lasts[next++], &fault);
    funlockfile(stdout);
    free(lasts);
    if (!fault)
        return is_printed || brt_give_up(self);
    brt_describe_fault(self, fault, 0, next - 1);
    fflush(stdout);
    brt_report(fault->site, &self->error, "kernel '%s'", self->request->kernel->name);
    return false;
}

/* Returns the log, or NULL after an error. */
static log_entry *run_with_room(brt_inquiry *self, brt_window *last, size_t room)
{
    const brt_kernel *reporter = self->reporter;
    const brt_parameter *parameter = &reporter->parameters[reporter->parameter_count - 1];
    brt_window *streams[2] = {last,
                              brt_probe_stream(self, parameter, (size_t[]){room, 1, 1, 1}, NULL)};
    log_entry *log = NULL;
    if (streams[LOG] ? brt_run_probe(self, reporter, streams) : brt_give_up(self)) {
        log = brt_host_copy(streams[LOG], &self->error);
        if (!log)
            brt_give_up(self);
    }
    brt_window_release(streams[LOG]);
    return log;
}

/* The count may differ from run to run, or have wrapped, so the room grows by half at least. */
static bool collect(brt_inquiry *self, brt_window *last)
{
    for (size_t room = FIRST_ROOM; room <= INT_MAX;) {
        log_entry *log = run_with_room(self, last, room);
        if (!log)
            return false;
        size_t count = log[0].link;
        if (log[0].note == 0) {
            bool passed = count == 0 || print_log(self, log, last);
            free(log);
            return passed;
        }
        free(log);
        room = brt_max(count + 1, room + room / 2);
    }
    brt_describe(&self->error, "printf and assert have 2^31 things or more to say");
    return brt_give_up(self);
}

bool brt_run_reporter(brt_inquiry *self, const brt_kernel *reporter)
{
    self->reporter = reporter;
    brt_window *last = brt_probe_stream(self, &reporter->parameters[reporter->parameter_count - 2],
                                        self->launch, NULL);
    bool passed = last ? collect(self, last) : brt_give_up(self);
    brt_window_release(last);
    return passed;
}
