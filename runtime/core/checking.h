/* BRT_CHECK. runtime/calls does the checking; the core only has to run each call when it is made.
 */
#ifndef BROOK_CORE_CHECKING_H
#define BROOK_CORE_CHECKING_H

#include "core/error.h"

typedef enum brt_check_mode {
    BRT_CHECK_OFF,
    BRT_CHECK_STOP,
    BRT_CHECK_WARN,
    BRT_CHECK_COMPARE,
} brt_check_mode;

/* Set once, before any stream exists. */
extern brt_check_mode brt_checking;

bool brt_choose_checking(brt_error *);

#endif
