#include "base/arena.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer, a gap that catches stray accesses follows each allocation. */
#if defined __has_feature
#if __has_feature(address_sanitizer)
#define HAS_GAPS
#endif
#endif
#if defined HAS_GAPS || defined __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { GAP = 96 };
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
enum { GAP = 0 };
#endif

enum { CHUNK_SIZE = 1 << 18 };

typedef struct Chunk {
    struct Chunk *previous;
    _Alignas(max_align_t) char bytes[];
} Chunk;

struct Arena {
    Chunk *chunks;
    char *next;
    size_t room;
    jmp_buf *escape;
};

static void *allocate(size_t size, jmp_buf *escape)
{
    void *memory = calloc(1, size);
    if (!memory && escape)
        longjmp(*escape, 1);
    if (!memory) {
        fputs("brcc: error: out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

static char *add_chunk(Arena *arena, size_t size)
{
    Chunk *chunk = allocate(sizeof *chunk + size, arena->escape);
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    return chunk->bytes;
}

Arena *arena_new(void)
{
    return allocate(sizeof(Arena), NULL);
}

void arena_free(Arena *arena)
{
    while (arena->chunks) {
        Chunk *chunk = arena->chunks;
        arena->chunks = chunk->previous;
        free(chunk);
    }
    free(arena);
}

bool arena_try(void (*task)(Arena *arena, void *context), void *context)
{
    Arena *volatile arena = calloc(1, sizeof(Arena));
    if (!arena)
        return false;
    jmp_buf escape;
    arena->escape = &escape;
    if (setjmp(escape)) {
        arena_free(arena);
        return false;
    }
    task(arena, context);
    arena_free(arena);
    return true;
}

void *arena_alloc(Arena *arena, size_t size)
{
    const size_t alignment = _Alignof(max_align_t);
    size_t taken = (size + GAP + alignment - 1) / alignment * alignment;
    if (taken > CHUNK_SIZE / 4)
        return add_chunk(arena, size);
    if (taken >= arena->room) {
        arena->next = add_chunk(arena, CHUNK_SIZE);
        arena->room = CHUNK_SIZE;
    }
    char *memory = arena->next;
    ASAN_POISON_MEMORY_REGION(memory + size, taken - size);
    arena->next += taken;
    arena->room -= taken;
    return memory;
}

void *arena_copy(Arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_strndup(Arena *arena, const char *text, size_t length)
{
    return memcpy(arena_alloc(arena, length + 1), text, length);
}

char *arena_format(Arena *arena, const char *format, ...)
{
    char first_try[256];
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(first_try, sizeof first_try, format, arguments) + 1;
    va_end(arguments);
    if (size <= sizeof first_try)
        return arena_copy(arena, first_try, size);

    char *text = arena_alloc(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}
