/* A call as the program made it, and the steps that turn it into a record. */
#ifndef BROOK_CORE_REQUEST_H
#define BROOK_CORE_REQUEST_H

#include "core/recipe.h"
#include "core/stream.h"

#include <brook/private/call.h>

/* A brt_argument, with the window of its handle. */
typedef struct brt_given {
    brt_window *stream;
    void *host;
} brt_given;

typedef struct brt_request {
    brt_site site;
    const brt_kernel *kernel;
    const brt_given *arguments;
    /* The positions that a map runs, or NULL for all. A kernel that has no `<>` parameter may run
     * beyond the stream that shapes it. */
    const brt_box *range;
    /* A reduction may give its target, which then has the input's shape, the prefixes of each row.
     */
    bool scans;
    const void *first; /* the element that they start from, if they are exclusive */
    /* The caller passes this map's output to one call, and then drops it. So it may be deferred
     * whatever it costs or reads. */
    bool feeds_next;
    struct brt_pushing *pushing; /* of a stager */
} brt_request;

/* Checks, resolves and runs a call, and reports its errors. Returns whether there were none. */
bool brt_submit(const brt_request *);
/* The same, for a caller that reports the error. */
bool brt_perform(const brt_request *, brt_error *);

/* For a checked call that has failed. */
void brt_spoil_outputs(const brt_request *);

/* The parameter whose argument shapes the launch, or -1. */
int brt_find_shaper(const brt_kernel *);

/* query.c. The call need not be checked: one with a missing argument gets a no. */
bool brt_ask(const brt_request *, brt_query);
/* The kernel that runs the call, which may be its `unshared` form. */
const brt_kernel *brt_form_for(const brt_request *);

/* Finds every error of type, shape and size, and changes nothing. Returns the index of the
 * argument that shapes the launch, or -1 after an error. */
int brt_check(const brt_request *, brt_error *);

/* Fewer elements stay in the cache, so storing them costs little. */
enum { BRT_LEAST_DEFERRED = 1 << 15 };

/* Reads BRT_FUSION. */
bool brt_choose_fusion(brt_error *);

typedef struct brt_plan {
    bool absorbs, defers;
    brt_weight weight;
} brt_plan;

/* Absorbs or stores the recipes of what a checked call reads. If that fails, the call has not
 * changed its outputs. */
bool brt_plan_fusion(const brt_request *, int shaper, brt_plan *, brt_error *);

/* Fills in the record of an unchecked call, if that is small and plainly right. The record holds no
 * counts and no copies, so it must run at once, and is not released. */
bool brt_resolve_plain(brt_record *, const brt_request *);

/* Fills in the record of a checked call that is not empty. It needs releasing even on failure. */
bool brt_resolve(brt_record *, const brt_request *, int shaper, bool defers, brt_error *);

/* Whether the call gives every element of this written argument's storage a new value. */
bool brt_overwrites(const brt_request *, int argument);

static inline brt_element brt_element_for(const brt_kernel *kernel, int parameter)
{
    return (brt_element){kernel->parameters[parameter].type,
                         kernel->leaves ? kernel->leaves[parameter] : NULL};
}

#endif
