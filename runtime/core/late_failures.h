/* A deferred call fails while a lock is held, where no handler may run. So the thread that ran it
 * keeps the failure, and reports it before it returns to the program. */
#ifndef BROOK_CORE_LATE_FAILURES_H
#define BROOK_CORE_LATE_FAILURES_H

#include "core/record.h"

void brt_keep_late_failure(const brt_record *, const brt_error *);
void brt_report_late_failures(void);

#endif
