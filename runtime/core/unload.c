/* Before a library is closed, the runtime lets go of the kernels in it. Which those are is unknown,
 * so it lets go of all.
 *
 * This runs under the loader's lock, which an OpenCL driver's threads need too, so it must not call
 * the driver. Such a backend needs only the kernels' descriptions, and gets copies of them. */
#include "core/unload.h"

#include "core/device.h"
#include "core/recipe.h"

#include <brook/private/call.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Programs and messages may point into the copies for good. */
typedef struct kept {
    struct kept *next;
    _Alignas(max_align_t) char bytes[];
} kept;

static kept *all_kept;
static atomic_bool is_exiting;
static atomic_uint unloads;

static void *keep(const void *bytes, size_t size)
{
    kept *copy = malloc(sizeof *copy + size);
    if (!copy) { /* dlclose cannot be called off, so a crash would follow */
        fputs("brook: error: out of memory while a library is closed\n", stderr);
        abort();
    }
    copy->next = all_kept;
    all_kept = copy;
    return memcpy(copy->bytes, bytes, size);
}

static const char *keep_text(const char *text)
{
    return text ? keep(text, strlen(text) + 1) : NULL;
}

static void detach(brt_record *record)
{
    const brt_kernel *old = record->kernel;
    brt_parameter *parameters =
        keep(old->parameters, (size_t)old->parameter_count * sizeof *parameters);
    for (int i = 0; i < old->parameter_count; i++)
        parameters[i].name = keep_text(parameters[i].name);

    size_t line_count = 0;
    while (old->ir[line_count])
        line_count++;
    const char **lines = keep(old->ir, (line_count + 1) * sizeof *lines);
    for (size_t i = 0; i < line_count; i++)
        lines[i] = keep_text(lines[i]);

    brt_kernel copy = {keep_text(old->name), parameters, old->parameter_count,
                       old->flags,           old->cost,  .ir = lines};
    record->kernel = keep(&copy, sizeof copy);
    record->site.file = keep_text(record->site.file);
}

static void note_exit(void)
{
    atomic_store(&is_exiting, true);
}

void brt_watch_for_exit(void)
{
    atexit(note_exit);
}

unsigned brt_count_unloads(void)
{
    return atomic_load(&unloads);
}

void brt_unload(void)
{
    brt_device *device = brt_started_device();
    if (!device || atomic_load(&is_exiting)) /* exit unmaps nothing */
        return;
    if (device->backend->builds_kernels) {
        brt_edit_recipes(detach);
    } else {
        brt_store_all_recipes();
        brt_report_late_failures();
    }
    atomic_fetch_add(&unloads, 1);
}
