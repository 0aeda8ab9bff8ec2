/* One compilation allocates from one arena and frees it whole. */
#ifndef BRCC_BASE_ARENA_H
#define BRCC_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);

/* Runs a task with an arena of its own, and frees that. If memory runs out the task is cut short,
 * and the result is false. */
bool arena_try(void (*task)(Arena *arena, void *context), void *context);

/* Zeroed memory. Never NULL: outside arena_try, the program exits when memory runs out. */
void *arena_alloc(Arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *data, size_t size);
char *arena_strndup(Arena *arena, const char *text, size_t length);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);

#define NEW(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (size_t)(count)))

#endif
