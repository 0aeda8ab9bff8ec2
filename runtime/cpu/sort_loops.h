/* The loops of a sort that touch each element, in one copy for each kind of key. */
#ifndef BROOK_CPU_SORT_LOOPS_H
#define BROOK_CPU_SORT_LOOPS_H

#include "core/sort.h"

enum { BRT_MOST_RANKED = 16 };

/* Keys and their values, dense. */
typedef struct brt_pairs {
    char *keys, *values;
    size_t count;
    size_t key_size, value_size;
    uint64_t sign; /* of the keys' order */
} brt_pairs;

/* Neighbouring bits of an ordinal. */
typedef struct brt_digit {
    unsigned shift, bits;
} brt_digit;

/* What a look at some keys has shown. */
typedef struct brt_survey {
    uint64_t varying; /* the bits in which their ordinals differ */
    bool is_unsorted;
} brt_survey;

typedef struct brt_sort_loops {
    /* Stops early if all the `possible` bits vary and the keys are unsorted. */
    brt_survey (*survey)(const brt_pairs *, uint64_t possible);
    /* Adds each key to the count of its digit. */
    void (*count)(const brt_pairs *, brt_digit, size_t *counts);
    /* Copies each pair to the place of its digit, which then moves on. */
    void (*scatter)(const brt_pairs *target, const brt_pairs *, brt_digit, size_t *places);
    /* Copies up to BRT_MOST_RANKED pairs, in sorted order. */
    void (*rank)(const brt_pairs *target, const brt_pairs *);
    /* Moves `*first` on to the next neighbours whose ordinals agree from bit `shift` up, and
     * returns their number, or 0 if there are none. */
    size_t (*find_tie)(const brt_pairs *, unsigned shift, size_t *first);
} brt_sort_loops;

const brt_sort_loops *brt_choose_sort_loops(size_t key_size, brt_key_order);

#endif
