/* What both backends need in order to run a kernel's blocked gather loop. */
#ifndef BROOK_CORE_BLOCKING_H
#define BROOK_CORE_BLOCKING_H

#include "core/record.h"

#include <brook/private/blocking.h>

/* The passes that the loop makes in this call, or 0 if the call is not one to block. */
size_t brt_blocked_passes(const brt_record *);

#endif
