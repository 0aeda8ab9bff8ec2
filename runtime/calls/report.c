/* printf and assert, as a compaction: the reporter runs once to count each element's entries, and
 * if there are any, again to store them in the order of the elements. The host formats them. */
#include "calls/debug.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { PLACES, LOG };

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

/* Each element's place is by now the end of its entries. */
static bool report_fault(brt_inquiry *self, const brt_note *note, brt_stream places, size_t entry)
{
    unsigned *ends = brt_host_copy(places, &self->error);
    if (!ends)
        return brt_give_up(self);
    size_t element = 0;
    while (element + 1 < brt_volume(self->launch) && ends[element] <= entry)
        element++;
    free(ends);
    brt_describe_fault(self, note, 0, element);
    fflush(stdout);
    brt_report(note->site, &self->error, "kernel '%s'", self->request->kernel->name);
    return false;
}

static bool read_log(brt_inquiry *self, const brt_stream streams[2])
{
    brt_entry *entries = brt_host_copy(streams[LOG], &self->error);
    if (!entries)
        return brt_give_up(self);
    const brt_note *notes = self->request->kernel->reporter->notes, *fault = NULL;
    size_t count = streams[LOG]->box.extent[0], next = 0;
    bool is_printed = true;
    flockfile(stdout);
    for (; next < count && is_printed && !fault; next++) {
        /* Elements that race for a scatter may use less room than they asked for. */
        if (entries[next].note == 0)
            continue;
        const brt_note *note = &notes[entries[next].note - 1];
        if (note->is_fault)
            fault = note;
        else
            is_printed = print_note(self, note, entries[next].bits);
    }
    funlockfile(stdout);
    free(entries);
    if (fault)
        return report_fault(self, fault, streams[PLACES], next - 1);
    return is_printed || brt_give_up(self);
}

static bool run_with_room(brt_inquiry *self, brt_stream streams[2], size_t room)
{
    const brt_kernel *reporter = self->request->kernel->reporter;
    brt_release(streams[LOG]);
    streams[LOG] = brt_probe_stream(self, &reporter->parameters[reporter->parameter_count - 1],
                                    (size_t[]){room, 1, 1, 1}, NULL);
    return streams[LOG] ? brt_run_probe(self, reporter, streams) : brt_give_up(self);
}

static bool collect(brt_inquiry *self, brt_stream streams[2])
{
    unsigned total;
    if (!run_with_room(self, streams, 0))
        return false;
    if (!brt_find_places(streams[PLACES], &total, &self->error))
        return brt_give_up(self);
    if (total > INT_MAX) {
        brt_describe(&self->error, "printf and assert have 2^31 things or more to say");
        return brt_give_up(self);
    }
    return total == 0 || (run_with_room(self, streams, total) && read_log(self, streams));
}

bool brt_run_reporter(brt_inquiry *self)
{
    const brt_kernel *reporter = self->request->kernel->reporter;
    brt_stream streams[2] = {brt_probe_stream(
        self, &reporter->parameters[reporter->parameter_count - 2], self->launch, NULL)};
    bool passed = streams[PLACES] ? collect(self, streams) : brt_give_up(self);
    brt_release(streams[PLACES]);
    brt_release(streams[LOG]);
    return passed;
}
