/* The script wraps each function that has a line here. */
#include "heap.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_BLOCKS = 4096 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *blocks[MOST_BLOCKS];
static atomic_size_t block_count, mapped;
static int (*hook)(const char *call);

void heap_set_hook(int (*wanted)(const char *call))
{
    hook = wanted;
}

size_t heap_count_blocks(void)
{
    return block_count;
}

size_t heap_count_mapped(void)
{
    return mapped;
}

static bool fails(const char *call)
{
    if (!hook || !hook(call))
        return false;
    errno = ENOMEM;
    return true;
}

static void *note(void *block)
{
    if (!block || gettid() != getpid())
        return block;
    pthread_mutex_lock(&lock);
    if (block_count == MOST_BLOCKS)
        abort();
    blocks[block_count++] = block;
    pthread_mutex_unlock(&lock);
    return block;
}

static void *forget(void *block)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < block_count; i++)
        if (blocks[i] == block)
            blocks[i] = blocks[--block_count];
    pthread_mutex_unlock(&lock);
    return block;
}

#define WRAP(Type, name, ...)                                                                      \
    Type __real_##name(__VA_ARGS__);                                                               \
    Type __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size)
{
    return fails("malloc") ? NULL : note(__real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return fails("calloc") ? NULL : note(__real_calloc(count, size));
}

WRAP(void *, realloc, void *block, size_t size)
{
    return fails("realloc") ? NULL : note(__real_realloc(forget(block), size));
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size)
{
    return fails("aligned_alloc") ? NULL : note(__real_aligned_alloc(alignment, size));
}

WRAP(int, posix_memalign, void **block, size_t alignment, size_t size)
{
    int status = fails("posix_memalign") ? ENOMEM : __real_posix_memalign(block, alignment, size);
    if (status == 0)
        note(*block);
    return status;
}

WRAP(void, free, void *block)
{
    __real_free(forget(block));
}

WRAP(int, asprintf, char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = fails("asprintf") ? -1 : vasprintf(text, format, arguments);
    va_end(arguments);
    if (length >= 0)
        note(*text);
    return length;
}

WRAP(FILE *, open_memstream, char **text, size_t *size)
{
    return fails("open_memstream") ? NULL : __real_open_memstream(text, size);
}

WRAP(void *, mmap, void *address, size_t size, int rights, int flags, int file, off_t offset)
{
    void *mapping =
        fails("mmap") ? MAP_FAILED : __real_mmap(address, size, rights, flags, file, offset);
    mapped += mapping == MAP_FAILED ? 0 : size;
    return mapping;
}

WRAP(int, munmap, void *address, size_t size)
{
    mapped -= size;
    return __real_munmap(address, size);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *how, void *(*run)(void *),
     void *context)
{
    return fails("pthread_create") ? EAGAIN : __real_pthread_create(thread, how, run, context);
}
