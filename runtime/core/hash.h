/* The 64-bit FNV-1a hash. It is the same in every process. */
#ifndef BROOK_CORE_HASH_H
#define BROOK_CORE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define BRT_HASH_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t brt_hash_byte(uint64_t hash, unsigned char byte)
{
    return (hash ^ byte) * UINT64_C(0x100000001b3);
}

static inline uint64_t brt_hash_number(uint64_t hash, uint64_t number)
{
    for (int shift = 0; shift < 64; shift += 8)
        hash = brt_hash_byte(hash, (unsigned char)(number >> shift));
    return hash;
}

static inline uint64_t brt_hash(uint64_t hash, const void *data, size_t size)
{
    const unsigned char *bytes = data;
    for (size_t i = 0; i < size; i++)
        hash = brt_hash_byte(hash, bytes[i]);
    return hash;
}

static inline uint64_t brt_hash_text(uint64_t hash, const char *text)
{
    return brt_hash(hash, text, strlen(text) + 1);
}

#endif
