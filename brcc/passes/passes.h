/* The passes. One that returns a kernel leaves its argument as it was. */
#ifndef BRCC_PASSES_PASSES_H
#define BRCC_PASSES_PASSES_H

#include "ir/rewrite.h"

/* Makes each update of a scatter one atomic step, but for those of the slots that are private, and
 * marks the slots that had any. Either array may be NULL. */
const Kernel *make_atomic(const Kernel *kernel, const bool *is_private, bool *is_updated);
/* Before that, for the updates that it cannot help: adds a last scatter, whose first uint gets a
 * note's number if two of them meet. There is a note for each slot, and a fault if it has any. */
Kernel *guard_updates(const Kernel *kernel);
/* The first step of both. */
Kernel *merge_rereads(const Kernel *kernel);
/* Takes out of a function's arguments what all its calls pass alike. */
const Kernel *share_arguments(const Kernel *kernel);
/* Moves before each loop what its trips share, and before each function what its calls do. */
Kernel *hoist(const Kernel *kernel);
/* Turns floats that count or index into integers. The kernel must be hoisted. */
Kernel *find_whole_numbers(const Kernel *kernel);
/* Chooses the multiply-adds, so that every form of a kernel has the same ones. */
Kernel *contract(const Kernel *kernel);

/* Spells out each ELEMENT with pitches, and hoists the parts. Every printer needs that. */
const Kernel *flatten_indices(const Kernel *kernel);

/* For a scout, after find_whole_numbers. */
Kernel *spell_out_skips(const Kernel *kernel);

/* Questions for the host; see question.h. They are NULL where the answer is always no. */
/* Whether no two positions write to one element of the marked scatters. It unmarks those of which
 * that can never be shown. */
Kernel *ask_if_private(const Kernel *kernel, bool *slots);
/* After find_whole_numbers: whether a float in an index may pass 2^24. */
Kernel *ask_if_indices_skip(const Kernel *kernel);

/* For OpenCL: writes out the trips of short loops. */
const Kernel *unroll(const Kernel *kernel);
/* Of each one that stands within `kept` others and costs no more than this in all. */
const Kernel *unroll_within(const Kernel *kernel, int kept, int most_cost);
/* After that: turns the cells of small private arrays into values, where it can. */
const Kernel *promote_arrays(const Kernel *old);
/* Writes out runs of trips, in the loops of a fixed length whose counters step by 1. `runs` has a
 * power of two for each, by id, and the counter's runs are aligned to that. */
const Kernel *unroll_runs(const Kernel *kernel, const int *runs);

/* How a value changes as a span of neighbours in x is computed. */
typedef enum Variance {
    VARIANCE_NONE,
    VARIANCE_UNIFORM, /* from trip to trip, but not between the lanes of a gang */
    VARIANCE_LANES,
} Variance;

/* By id. An IF or LOOP has VARIANCE_LANES if lanes may part ways in it. */
const Variance *find_variance(const Kernel *kernel);

typedef struct Effort {
    int cost;            /* roughly in instructions */
    bool is_lower_bound; /* there is a loop whose length is not known */
} Effort;

Effort block_effort(const Block *block);

/* Whether it is an atomic whose result is unused, and whose like may come in any order. */
bool is_order_free(const Instr *instr);
/* A tally is a scatter that only gets atomics of one kind, in any order and without a look at their
 * results. By parameter: one of those atomics, or NULL. */
const Instr **find_tallies(const Kernel *kernel);
/* By parameter: whether atomics add to its floats. */
const bool *find_float_sums(const Kernel *kernel);
/* Whether the order of its atomics may show in the results. */
bool atomics_race(const Kernel *kernel);
/* A read of a scatter in `reader` that `writer`, a form of the same kernel, can change; or NULL. */
const Instr *find_disturbed_read(const Kernel *reader, const Kernel *writer);

#endif
