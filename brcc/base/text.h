/* A growing string. `(Text){.arena = arena}` is empty. */
#ifndef BRCC_BASE_TEXT_H
#define BRCC_BASE_TEXT_H

#include <stdarg.h>

#include "base/arena.h"

typedef struct Text {
    Arena *arena;
    char *bytes;
    size_t length, capacity;
} Text;

const char *text_string(const Text *text);
/* Makes room for `length` more bytes and a terminator, and returns where they go. */
char *text_reserve(Text *text, size_t length);
void text_add_bytes(Text *text, const char *bytes, size_t length);
void text_add(Text *text, const char *string);
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vformat(Text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
/* Adds the bytes as one C string literal, whatever they hold. */
void text_add_quoted(Text *text, const char *bytes, size_t length);

#endif
