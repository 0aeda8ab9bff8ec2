/* Calls that are looked into: those of a kernel with printf or assert, and all under BRT_CHECK. */
#ifndef BROOK_CALLS_DEBUG_H
#define BROOK_CALLS_DEBUG_H

#include "calls/calls.h"

#include <stdint.h>

/* debug.c */
void brt_submit_debugged(const brt_request *);
/* For a call whose float indices may pass 2^24. Returns false after reporting that one does. */
bool brt_scout(const brt_request *);

/* A call that has passed brt_check. Each function that takes one reports its own errors, and
 * returns whether there were none. */
typedef struct brt_inquiry {
    const brt_request *request;
    brt_window *shaper;
    size_t launch[BRT_RANK];
    const brt_kernel *reporter; /* while one runs */
    brt_error error;
} brt_inquiry;

/* inquiry.c: reports the error at the call, and is false. */
bool brt_give_up(brt_inquiry *);
/* "5" or "(x 5, y 2)", for the element with this row-major number. */
brt_label brt_element_label(int rank, const size_t extent[BRT_RANK], size_t element);

/* probe.c */
typedef struct brt_entry {
    uint64_t note, bits;
} brt_entry;

/* On the call's device. It returns NULL after an error, which it leaves to the caller to report. */
brt_window *brt_probe_stream(brt_inquiry *, const brt_parameter *, const size_t extent[BRT_RANK],
                             const void *contents);
/* `added` holds the arguments for the probe's own two parameters. */
bool brt_run_probe(brt_inquiry *, const brt_kernel *probe, brt_window *const added[2]);
/* As snprintf. */
int brt_format_note(char *text, size_t size, const brt_note *, uint64_t bits);
/* Leaves in the inquiry's error what went wrong, in which element and in which call. */
void brt_describe_fault(brt_inquiry *, const brt_note *, uint64_t bits, size_t element);

/* report.c: prints what a reporter or a scout has to say, up to its first fault. */
bool brt_run_reporter(brt_inquiry *, const brt_kernel *reporter);

/* value_checks.c: BRT_CHECK=1 and warn. */
bool brt_submit_checked(brt_inquiry *);

/* compare.c: BRT_CHECK=compare. */
bool brt_submit_comparing(brt_inquiry *);
/* The backend that the program does not run on. Returns NULL after an error. */
brt_device *brt_other_device(brt_error *);

/* lanes.c: a host copy of an argument, read lane by lane. */
typedef struct brt_lanes {
    char *bytes; /* to be freed */
    size_t count;
    brt_type type;
    const char *leaves; /* of a struct; it is read as bytes where they are not known */
} brt_lanes;

typedef struct brt_lane {
    size_t offset, end; /* in bytes */
    size_t element, index;
    brt_scalar scalar;
    long double value;
} brt_lane;

bool brt_copy_lanes(brt_lanes *, const brt_request *, int argument, brt_error *);
/* Moves on from a lane, or from zeros to the first. Returns false past the last. */
bool brt_next_lane(const brt_lanes *, brt_lane *);

#endif
