/* The 64-bit FNV-1a hash. It is the same in every process. */
#ifndef BROOK_CORE_HASH_H
#define BROOK_CORE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define BRT_HASH_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t brt_hash(uint64_t hash, const void *data, size_t size)
{
    const unsigned char *bytes = data;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static inline uint64_t brt_hash_text(uint64_t hash, const char *text)
{
    return brt_hash(hash, text, strlen(text) + 1);
}

#endif
