/* The checks of scans, sorts and indexed operations, whose streams are no kernel's arguments. */
#ifndef BROOK_CALLS_OPERATOR_H
#define BROOK_CALLS_OPERATOR_H

#include "calls/calls.h"

bool brt_check_operator(const brt_kernel *, brt_error *);

/* `role` is what a message calls the stream. */
static inline bool brt_check_given(const char *role, brt_stream stream, brt_error *error)
{
    return stream || BRT_FAIL(error, "the %s is null", role);
}

bool brt_check_written(const char *role, brt_stream, brt_error *);
bool brt_check_operand(const brt_kernel *, const char *role, brt_stream, bool is_written,
                       brt_error *);

#endif
