/* The checks of scans, sorts and indexed operations, whose streams are no kernel's arguments. */
#ifndef BROOK_CALLS_OPERATOR_H
#define BROOK_CALLS_OPERATOR_H

#include "calls/calls.h"

bool brt_check_operator(const brt_kernel *, brt_error *);

/* `role` is what a message calls the stream. */
bool brt_check_written(const char *role, brt_window *, brt_error *);
bool brt_check_operand(const brt_kernel *, int parameter, const char *role, brt_window *,
                       brt_error *);

#endif
