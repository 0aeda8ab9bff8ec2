/* BRT_PROFILE and BRT_TRACE. An observed device has another backend table, which times the real
 * one, so a device that nobody observes pays nothing. */
#ifndef BROOK_CORE_OBSERVER_H
#define BROOK_CORE_OBSERVER_H

#include "core/backend.h"

/* Reads the two variables. */
bool brt_choose_observers(brt_error *);

/* For the process's one device, before it is used. Does nothing unless a variable asked for it. */
void brt_observe(brt_device *);

/* A backend reports a build that has just ended, so that it does not count as a kernel's time. */
void brt_observe_build(double start);

/* Something that the device did. */
typedef struct brt_event {
    const char *category; /* "kernel", "fused", "transfer" or "runtime" */
    const char *name;
    brt_site site; /* of a call; else zeros */
    double start, seconds;
    double build_seconds; /* the part of `seconds` that builds took */
    size_t bytes;
} brt_event;

/* The two observers. Their caller holds one lock, and they keep no pointer of an event's. */

/* profile.c */
void brt_profile_add(const brt_event *);
void brt_profile_print(const brt_device *, double seconds);
void brt_profile_forked(void);

/* trace.c */
bool brt_trace_open(const char *path, brt_error *);
void brt_trace_add(const brt_event *);
void brt_trace_close(void);
void brt_trace_forked(void);

#endif
