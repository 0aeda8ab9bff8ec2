/* The leaves of structs, as the strings that <brook/private/kernel.h> describes. Those that come
 * from a sample have two more kinds of letter: a digit is an integer of that size and either sign,
 * and a last '*' stands for whatever follows. A null string stands for any leaves. */
#ifndef BROOK_CORE_LEAVES_H
#define BROOK_CORE_LEAVES_H

#include "core/error.h"
#include "core/type.h"

/* Finds a string that lasts as long as the process, or NULL if the layout tells nothing. */
bool brt_find_leaves(const char **leaves, brt_type, brt_layout, brt_error *);

bool brt_leaves_agree(const char *, const char *);

/* BRT_STRUCT for padding and for '*'. An integer of either sign counts as signed. */
brt_scalar brt_leaf_scalar(char letter);

/* An element's type, with its leaves if it is a struct. */
typedef struct brt_element {
    brt_type type;
    const char *leaves;
} brt_element;

static inline bool brt_same_element(brt_element a, brt_element b)
{
    return brt_same_type(a.type, b.type) && (!a.leaves || brt_leaves_agree(a.leaves, b.leaves));
}

/* What tells an element from another: its type, or its first leaf that differs. */
brt_label brt_element_contrast(brt_element own, brt_element other);

#endif
