#include "core/late_failures.h"

#include <brook/private/cxx.h>
#include <stdlib.h>

typedef struct failure {
    struct failure *next;
    brt_site site;
    const char *kernel;
    brt_error error;
} failure;

static _Thread_local failure *failures; /* oldest first */

/* Without memory for the message, reading the spoiled result still tells of the failure. */
void brt_keep_late_failure(const brt_record *record, const brt_error *error)
{
    failure **end = &failures;
    while (*end)
        end = &(*end)->next;
    *end = malloc(sizeof **end);
    if (*end)
        **end = (failure){NULL, record->site, record->kernel->name, *error};
}

void brt_report_late_failures(void)
{
    while (failures) {
        failure first = *failures;
        free(failures);
        failures = first.next;
        /* It is no failure of the brook::Stream that this thread may be working on. */
        brt_catcher *catcher = brt_catch(NULL);
        brt_report(first.site, &first.error, "kernel '%s'", first.kernel);
        brt_catch(catcher);
    }
}
