/* A hash table from strings to pointers. `(Map){.arena = arena}` is empty. */
#ifndef BRCC_BASE_MAP_H
#define BRCC_BASE_MAP_H

#include "base/arena.h"

typedef struct Map {
    Arena *arena;
    struct MapEntry *entries;
    size_t count, capacity;
} Map;

/* NULL when the key is absent. */
void *map_get(const Map *map, const char *key);
/* The key is not copied. */
void map_put(Map *map, const char *key, void *value);
/* Visits the keys in no particular order, and then gives NULL. `position` starts at 0. */
const char *map_next_key(const Map *map, size_t *position);

/* The same in every run. */
unsigned hash_key(const char *key);

#endif
