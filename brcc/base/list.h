/* Growable arrays in an arena. A zeroed list is empty. */
#ifndef BRCC_BASE_LIST_H
#define BRCC_BASE_LIST_H

#include "base/arena.h"

#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items;                                                                               \
        int count, capacity;                                                                       \
    }

/* Appends a value, which must not itself append to the list. Items may move. */
#define LIST_ADD(arena, list, ...)                                                                 \
    do {                                                                                           \
        (list).items = list_grow(arena, (list).items, (list).count, &(list).capacity,              \
                                 sizeof(__typeof__(*(list).items)));                               \
        (list).items[(list).count] = (__VA_ARGS__);                                                \
        (list).count++;                                                                            \
    } while (0)

#define LIST_LAST(list) ((list).items[(list).count - 1])

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared here */
/* Runs with `item` pointing at each element of a list that does not grow meanwhile. */
#define FOR_EACH(item, list)                                                                       \
    for (__typeof__(*(list).items) *item = (list).items;                                           \
         (item) && (item) != (list).items + (list).count; (item)++)
/* NOLINTEND(bugprone-macro-parentheses) */

void *list_grow(Arena *arena, void *items, int count, int *capacity, size_t item_size)
    __attribute__((returns_nonnull));

#endif
