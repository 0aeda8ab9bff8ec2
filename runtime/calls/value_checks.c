/* BRT_CHECK=1 and warn. A kernel's checker gives each element's first doubtful operation. To warn
 * of the later ones too, it runs again with the lines so far muted, until it finds nothing. */
#include "calls/debug.h"
#include "core/checking.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct warned_line {
    struct warned_line *next;
    int line;
    char file[]; /* a copy, since the code that names it may be unloaded */
} warned_line;

static _Atomic(warned_line *) warned_lines;

static const char *file_of(brt_site site)
{
    return site.file ? site.file : "brook";
}

static bool is_listed(const warned_line *list, brt_site site)
{
    while (list && (list->line != site.line || strcmp(list->file, file_of(site)) != 0))
        list = list->next;
    return list;
}

static bool warn_once(brt_inquiry *self, brt_site site)
{
    size_t size = strlen(file_of(site)) + 1;
    warned_line *added = malloc(sizeof *added + size);
    if (!added) {
        brt_describe(&self->error, "out of memory");
        return brt_give_up(self);
    }
    memcpy(added->file, file_of(site), size);
    added->line = site.line;
    added->next = atomic_load(&warned_lines);
    while (!is_listed(added->next, site))
        if (atomic_compare_exchange_weak(&warned_lines, &added->next, added)) {
            fprintf(stderr, "%s:%d: warning: kernel '%s': %s\n", file_of(site), site.line,
                    self->request->kernel->name, self->error.text);
            return true;
        }
    free(added);
    return true;
}

/* Of what the inquiry's error says. */
static bool complain(brt_inquiry *self, brt_site site)
{
    fflush(stdout);
    if (brt_checking == BRT_CHECK_WARN)
        return warn_once(self, site);
    brt_report(site, &self->error, "kernel '%s'", self->request->kernel->name);
    return false;
}

/* Returns NULL after an error. */
static brt_entry *findings_of(brt_inquiry *self, const unsigned char *muted)
{
    const brt_kernel *checker = self->request->kernel->checker;
    const brt_parameter *added = &checker->parameters[checker->parameter_count - 2];
    size_t numbers[BRT_RANK] = {(size_t)checker->note_count + 1, 1, 1, 1};
    brt_window *streams[2] = {brt_probe_stream(self, &added[0], self->launch, NULL),
                              brt_probe_stream(self, &added[1], numbers, muted)};
    brt_entry *findings = NULL;
    if (streams[0] && streams[1] ? brt_run_probe(self, checker, streams) : brt_give_up(self)) {
        findings = brt_host_copy(streams[0], &self->error);
        if (!findings)
            brt_give_up(self);
    }
    brt_window_release(streams[0]);
    brt_window_release(streams[1]);
    return findings;
}

/* Returns whether any note is left. */
static bool mute_warned_lines(const brt_kernel *checker, unsigned char *muted)
{
    bool is_any_left = false;
    muted[0] = 1;
    for (int i = 0; i < checker->note_count; i++) {
        muted[i + 1] = is_listed(atomic_load(&warned_lines), checker->notes[i].site);
        is_any_left |= !muted[i + 1];
    }
    return is_any_left;
}

static bool run_checker(brt_inquiry *self)
{
    const brt_kernel *checker = self->request->kernel->checker;
    unsigned char muted[checker->note_count + 1];
    bool passed = true, has_found = true;
    while (passed && has_found && mute_warned_lines(checker, muted)) {
        brt_entry *findings = findings_of(self, muted);
        passed = findings;
        has_found = false;
        for (size_t element = 0; passed && element < brt_volume(self->launch); element++) {
            brt_entry finding = findings[element];
            if (muted[finding.note])
                continue;
            has_found = true;
            muted[finding.note] = 1;
            const brt_note *note = &checker->notes[finding.note - 1];
            brt_describe_fault(self, note, finding.bits, element);
            passed = complain(self, note->site);
        }
        free(findings);
    }
    return passed;
}

/* The first element that holds a NaN, or SIZE_MAX. */
static size_t first_nan(const brt_lanes *lanes)
{
    for (brt_lane lane = {0}; brt_next_lane(lanes, &lane);)
        if (isnan(lane.value))
            return lane.element;
    return SIZE_MAX;
}

static bool find_nan(brt_inquiry *self, int argument, size_t *element)
{
    *element = SIZE_MAX;
    brt_lanes lanes;
    if (!brt_copy_lanes(&lanes, self->request, argument, &self->error))
        return brt_give_up(self);
    *element = first_nan(&lanes);
    free(lanes.bytes);
    return true;
}

/* In the value that a scan starts from, in the input, or in another parameter. */
static bool find_given_nan(brt_inquiry *self, size_t *element)
{
    const brt_request *request = self->request;
    const brt_kernel *kernel = request->kernel;
    brt_element total = brt_element_for(kernel, brt_find_role(kernel, BRT_ROLE_REDUCE));
    *element = first_nan(
        &(brt_lanes){(char *)request->first, request->first != NULL, total.type, total.leaves});
    for (int i = 0; *element == SIZE_MAX && i < brt_argument_count(kernel); i++)
        if (!brt_is_written(kernel->parameters[i].role) && !find_nan(self, i, element))
            return false;
    return true;
}

/* Partial results belong to no element, so only the whole is looked at. */
static bool check_reduction(brt_inquiry *self)
{
    const brt_request *request = self->request;
    int target = brt_find_role(request->kernel, BRT_ROLE_REDUCE);
    size_t given, made;
    if (!find_given_nan(self, &given) || !brt_submit_plainly(request) ||
        !find_nan(self, target, &made))
        return false;
    if (made == SIZE_MAX || given != SIZE_MAX)
        return true;
    brt_window *stream = request->arguments[target].stream;
    if (stream)
        brt_describe(&self->error, "element %s: the %s makes a NaN",
                     brt_element_label(stream->storage->rank, stream->box.extent, made).text,
                     request->scans ? "scan" : "reduction");
    else
        brt_describe(&self->error, "the reduction makes a NaN");
    return complain(self, request->site);
}

static bool is_whole_ratio(size_t a, size_t b)
{
    return a % b == 0 || b % a == 0;
}

/* By another ratio, some elements count more often than others: seldom more than a wrong size. */
static bool check_resizing(brt_inquiry *self)
{
    const brt_request *request = self->request;
    for (int i = 0; brt_volume(self->launch) > 0 && i < brt_argument_count(request->kernel); i++) {
        const brt_parameter *parameter = &request->kernel->parameters[i];
        if (!brt_is_input(parameter->role))
            continue;
        brt_window *input = request->arguments[i].stream;
        for (int d = 0; d < BRT_RANK; d++) {
            size_t from = input->box.extent[d], to = self->shaper->box.extent[d];
            if (from == 0 || to == 0 || is_whole_ratio(from, to))
                continue;
            brt_describe(&self->error,
                         "input '%s' (stream '%s' %s) is resampled from %zu to %zu in %c, which is "
                         "no whole ratio",
                         parameter->name, input->storage->name, brt_stream_label(input).text, from,
                         to, "xyzw"[d]);
            return complain(self, request->site);
        }
    }
    return true;
}

bool brt_submit_checked(brt_inquiry *self)
{
    const brt_request *request = self->request;
    if (!check_resizing(self))
        return false;
    if (brt_is_reduction(request->kernel))
        return check_reduction(self);
    if (!request->kernel->checker)
        brt_describe(&self->error, "it is too large for BRT_CHECK, and runs unchecked");
    bool passed = request->kernel->checker ? run_checker(self) : warn_once(self, request->site);
    return passed && brt_submit_plainly(request);
}
