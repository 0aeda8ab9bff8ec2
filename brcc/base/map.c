#include "base/map.h"

#include <stdint.h>
#include <string.h>

typedef struct MapEntry {
    const char *key;
    void *value;
} MapEntry;

unsigned hash_key(const char *key)
{
    uint32_t state = 2166136261U; /* FNV-1a */
    for (; *key; key++)
        state = (state ^ (unsigned char)*key) * 16777619U;
    return state;
}

/* The entry that holds the key, or the empty one where it belongs. */
static MapEntry *find(const Map *map, const char *key)
{
    for (size_t i = hash_key(key);; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key || strcmp(entry->key, key) == 0)
            return entry;
    }
}

static void grow(Map *map)
{
    Map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->entries = NEW_ARRAY(map->arena, MapEntry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find(map, old.entries[i].key) = old.entries[i];
}

void *map_get(const Map *map, const char *key)
{
    return map->capacity ? find(map, key)->value : NULL;
}

void map_put(Map *map, const char *key, void *value)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    MapEntry *entry = find(map, key);
    map->count += !entry->key;
    *entry = (MapEntry){key, value};
}

const char *map_next_key(const Map *map, size_t *position)
{
    const char *key = NULL;
    while (!key && *position < map->capacity)
        key = map->entries[(*position)++].key;
    return key;
}
