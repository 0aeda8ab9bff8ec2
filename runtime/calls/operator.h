/* The checks of calls that take a reduction as their operator. */
#ifndef BROOK_CALLS_OPERATOR_H
#define BROOK_CALLS_OPERATOR_H

#include "calls/calls.h"

/* Its own two, and the result that brcc adds. */
enum { BRT_OPERATOR_PARAMETERS = 3 };

bool brt_check_operator(const brt_kernel *, brt_error *);
/* `role` is what the message calls the stream. */
bool brt_check_operand(const brt_kernel *, const char *role, brt_stream, bool is_written,
                       brt_error *);

#endif
