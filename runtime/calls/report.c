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
    if (room > INT_MAX) {
        brt_describe(&self->error, "printf and assert have 2^31 things or more to say");
        return brt_give_up(self);
    }
    const brt_kernel *reporter = self->request->kernel->reporter;
    brt_release(streams[LOG]);
    streams[LOG] = brt_probe_stream(self, &reporter->parameters[reporter->parameter_count - 1],
                                    (size_t[]){room, 1, 1, 1}, NULL);
    return streams[LOG] ? brt_run_probe(self, reporter, streams) : brt_give_up(self);
}

/* The most entries that any element made, or 0 if each kept within its room. */
static size_t room_needed(const unsigned *starts, const unsigned *ends, size_t count, size_t total)
{
    size_t most = 0;
    bool has_overrun = false;
    for (size_t i = 0; i < count; i++) {
        most = brt_max(most, ends[i] - starts[i]);
        has_overrun |= ends[i] > (i + 1 < count ? starts[i + 1] : total);
    }
    return has_overrun ? most : 0;
}

/* Elements that race for a scatter may trade what they have to say from one run to the next. If
 * that shows, each gets as much room as any has needed. */
static bool run_racing(brt_inquiry *self, brt_stream streams[2], unsigned *starts, size_t total)
{
    size_t count = brt_volume(self->launch);
    while (run_with_room(self, streams, total)) {
        unsigned *ends = brt_host_copy(streams[PLACES], &self->error);
        if (!ends)
            return brt_give_up(self);
        size_t room = room_needed(starts, ends, count, total);
        free(ends);
        if (room == 0)
            return true;
        for (size_t i = 0; i < count; i++)
            starts[i] = (unsigned)(i * room);
        total = count * room;
        if (!brt_stream_upload(self->request->site, streams[PLACES], starts, &self->error))
            return brt_give_up(self);
    }
    return false;
}

static bool fill_log(brt_inquiry *self, brt_stream streams[2], size_t total)
{
    if (!(self->request->kernel->reporter->flags & BRT_KERNEL_REREADS))
        return run_with_room(self, streams, total);
    unsigned *starts = brt_host_copy(streams[PLACES], &self->error);
    bool is_filled = starts ? run_racing(self, streams, starts, total) : brt_give_up(self);
    free(starts);
    return is_filled;
}

static bool collect(brt_inquiry *self, brt_stream streams[2])
{
    unsigned total;
    if (!run_with_room(self, streams, 0))
        return false;
    if (!brt_find_places(streams[PLACES], &total, &self->error))
        return brt_give_up(self);
    return total == 0 || (fill_log(self, streams, total) && read_log(self, streams));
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
