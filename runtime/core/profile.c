/* BRT_PROFILE: totals the events by name, and prints them as a table. */
#include "core/observer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct row {
    struct row *next;
    const char *category;
    size_t calls;
    double seconds, least_seconds, bytes;
    char name[]; /* a copy, since the kernel's library may be closed by the end */
} row;

static row *rows; /* the longest time first */
static size_t lost_events;

/* Takes the event's row out of the list, or makes one. NULL if memory ran out. */
static row *take_row(const brt_event *event)
{
    for (row **link = &rows; *link; link = &(*link)->next) {
        row *known = *link;
        if (strcmp(known->name, event->name) == 0 &&
            strcmp(known->category, event->category) == 0) {
            *link = known->next;
            return known;
        }
    }
    size_t size = strlen(event->name) + 1;
    row *fresh = calloc(1, sizeof *fresh + size);
    if (fresh) {
        fresh->category = event->category;
        memcpy(fresh->name, event->name, size);
    }
    return fresh;
}

void brt_profile_add(const brt_event *event)
{
    row *total = take_row(event);
    if (!total) {
        lost_events++;
        return;
    }
    double seconds = event->seconds - event->build_seconds;
    if (total->calls++ == 0 || seconds < total->least_seconds)
        total->least_seconds = seconds;
    total->seconds += seconds;
    total->bytes += (double)event->bytes;

    row **link = &rows;
    while (*link && (*link)->seconds > total->seconds)
        link = &(*link)->next;
    total->next = *link;
    *link = total;
}

static void print_row(const row *total)
{
    fprintf(stderr, "%9zu %11.3f %11.3f", total->calls, total->seconds * 1e3,
            total->least_seconds * 1e3);
    if (total->bytes > 0 && total->seconds > 0)
        fprintf(stderr, " %11.3f %8.2f", total->bytes * 1e-6, total->bytes * 1e-9 / total->seconds);
    else
        fprintf(stderr, " %11s %8s", "-", "-");
    fprintf(stderr, "  %-8s  %s\n", total->category, total->name);
}

void brt_profile_print(const brt_device *device, double seconds)
{
    if (!rows && !lost_events)
        return;
    fprintf(stderr, "brook: profile of %.3f ms on %s (%.*s)\n", seconds * 1e3,
            device->backend->name, (int)strcspn(device->identity, "\n"), device->identity);
    fprintf(stderr, "%9s %11s %11s %11s %8s  %-8s  %s\n", "calls", "total ms", "least ms", "MB",
            "GB/s", "kind", "name");
    for (const row *total = rows; total; total = total->next)
        print_row(total);
    if (lost_events)
        fprintf(stderr, "brook: %zu more calls are left out for lack of memory\n", lost_events);
}

/* The child reports its own work. The parent's rows may be halfway through a change, so they are
 * not even freed. */
void brt_profile_forked(void)
{
    rows = NULL;
    lost_events = 0;
}
