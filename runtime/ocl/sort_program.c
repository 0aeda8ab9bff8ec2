/* Builds sort.cl for each kind of sort, and keeps that for the life of the process. */
#include "core/clock.h"
#include "core/observer.h"
#include "ocl/sort.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const unsigned char sort_text[] = {
#include "core/ordinal.inc"
#include "ocl/sort_tile.inc"
/* It needs the two above. */
#include "ocl/sort.inc"
    0};

enum {
    GROUP = 256,
    MOST_BATCH = 15,
    LEAST_BATCH = 7,             /* below this, a smaller group is better */
    LEAST_TILE_FOR_BYTES = 1024, /* a smaller one could not pay for the counts of 256 digits */
    PRIVATE_BYTES = 256,         /* of an item */
};

/* A little more than `scatter` declares. */
static size_t local_bytes(const brt_sort_program *self)
{
    const brt_sort_kind *kind = &self->kind;
    size_t for_item =
        self->batch * (kind->key_size + sizeof(cl_uint)) + 9 * sizeof(cl_uint) + kind->index_size;
    return self->group * for_item + (kind->index_size << self->digit_bits) + 64;
}

static void fit_tile(brt_sort_program *self, const brt_gpu_limits *limits)
{
    size_t most = brt_min(limits->group, limits->private_bytes / PRIVATE_BYTES);
    for (self->group = GROUP;; self->group /= 2)
        for (self->batch = MOST_BATCH; self->batch >= LEAST_BATCH; self->batch -= 2) {
            self->digit_bits = self->group * self->batch >= LEAST_TILE_FOR_BYTES ? 8 : 4;
            if (self->group == 1 ||
                (self->group <= most && local_bytes(self) <= limits->local_bytes))
                return;
        }
}

static cl_program build_text(brt_ocl *ocl, const brt_sort_program *self, brt_error *error)
{
    static const char *const types[] = {"uchar", "ushort", "uint", "ulong", "uint4"};
    const brt_sort_kind *kind = &self->kind;
    size_t word = brt_sort_word(kind->value_size);
    char *source;
    if (asprintf(&source,
                 "#define GROUP %zu\n#define BATCH %zu\n#define DIGIT_BITS %zu\n"
                 "#define INDEX %s\n#define KEY %s\n"
                 "#define KEY_SIGN %#" PRIx64 "UL\n#define KEY_INFINITY %#" PRIx64 "UL\n"
                 "#define WORD %s\n#define WORDS %zu\n%s",
                 self->group, self->batch, self->digit_bits,
                 types[__builtin_ctzll(kind->index_size)], types[__builtin_ctzll(kind->key_size)],
                 kind->order.sign, kind->order.infinity, types[__builtin_ctzll(word)],
                 kind->value_size / word, sort_text) < 0) {
        brt_describe(error, "out of memory");
        return NULL;
    }
    cl_program built = brt_ocl_build(ocl, source, error);
    free(source);
    return built;
}

/* Cuts the group down to what the entry allows. A driver may take more local memory than the text
 * declares, but it shrinks with the group. */
static bool create_entry(brt_ocl *ocl, cl_program built, brt_sort_program *self, int entry,
                         brt_error *error)
{
    static const char *const names[BRT_SORT_ENTRIES] = {"sort_tiles", "merge_tiles", "count_digits",
                                                        "sum_counts", "scatter"};
    size_t room = ocl->gpu.limits.local_bytes;
    brt_gpu_code code;
    if (!brt_ocl_create_kernel(ocl, built, names[entry], &self->entries[entry].kernel, &code,
                               error))
        return false;
    if (code.local_bytes > room && self->group == 1)
        return BRT_FAIL(error, "it needs %zu bytes of local memory, but %s has %zu",
                        code.local_bytes, ocl->gpu.name, room);
    if (code.local_bytes > room)
        code.most_items = brt_min(code.most_items, self->group * room / code.local_bytes);
    while (self->group > brt_max(code.most_items, 1))
        self->group /= 2;
    return true;
}

typedef struct order {
    brt_ocl *ocl;
    brt_sort_program *program;
} order;

/* The group size is part of the text, but only a built kernel tells the largest that it allows. */
static bool build(void *context, brt_error *error)
{
    brt_ocl *ocl = ((order *)context)->ocl;
    brt_sort_program *self = ((order *)context)->program;
    for (;;) {
        size_t tried = self->group;
        cl_program built = build_text(ocl, self, error);
        bool succeeded = built;
        for (int entry = 0; succeeded && entry < BRT_SORT_ENTRIES; entry++)
            succeeded = create_entry(ocl, built, self, entry, error);
        if (built)
            clReleaseProgram(built);
        if (succeeded && self->group == tried)
            return true;
        for (brt_entry *entry = self->entries; entry < self->entries + BRT_SORT_ENTRIES; entry++) {
            if (entry->kernel)
                clReleaseKernel(entry->kernel);
            entry->kernel = NULL;
        }
        if (!succeeded)
            return false;
    }
}

brt_sort_program *brt_ocl_sort_program(brt_ocl *ocl, const brt_sort_kind *kind, brt_error *error)
{
    for (brt_sort_program *known = ocl->sorts; known; known = known->next)
        if (memcmp(&known->kind, kind, sizeof *kind) == 0)
            return known;
    brt_sort_program *self = calloc(1, sizeof *self);
    if (!self) {
        brt_describe(error, "out of memory");
        return NULL;
    }
    self->kind = *kind;
    fit_tile(self, &ocl->gpu.limits);
    double start = brt_seconds();
    bool is_built = brt_ocl_contain(build, &(order){ocl, self}, error);
    brt_observe_build(start);
    if (!is_built) {
        free(self);
        return NULL;
    }
    self->next = ocl->sorts;
    return ocl->sorts = self;
}
