/* A cache on disk, which any number of threads and processes may share. Nothing here can fail:
 * whatever goes wrong, the value is simply not found. */
#ifndef BROOK_CORE_CACHE_H
#define BROOK_CORE_CACHE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct brt_cache {
    char folder[PATH_MAX]; /* absolute, or empty if there is none */
    size_t most_bytes;
} brt_cache;

/* Reads the environment. The folder is made when something is first stored. */
void brt_cache_init(brt_cache *);

/* The value, to be freed, or NULL. */
void *brt_cache_load(const brt_cache *, const char *key, size_t *size);
/* For a value that is costly to obtain. */
bool brt_cache_is_writable(const brt_cache *);
void brt_cache_store(const brt_cache *, const char *key, const void *value, size_t size);

#endif
