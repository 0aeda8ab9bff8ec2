#include "base/text.h"

#include <stdio.h>
#include <string.h>

char *text_reserve(Text *text, size_t length)
{
    if (text->length + length >= text->capacity) {
        text->capacity = 2 * (text->length + length) + 32;
        char *grown = arena_alloc(text->arena, text->capacity);
        text->bytes = memcpy(grown, text_string(text), text->length);
    }
    return text->bytes + text->length;
}

const char *text_string(const Text *text)
{
    return text->bytes ? text->bytes : "";
}

void text_add_bytes(Text *text, const char *bytes, size_t length)
{
    memcpy(text_reserve(text, length), bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_add(Text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_format(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, format, arguments);
    va_end(arguments);
}

void text_vformat(Text *text, const char *format, va_list arguments)
{
    va_list first_try;
    va_copy(first_try, arguments);
    char *end = text_reserve(text, 0);
    size_t room = text->capacity - text->length;
    size_t length = (size_t)vsnprintf(end, room, format, first_try);
    va_end(first_try);
    if (length >= room)
        vsnprintf(text_reserve(text, length), length + 1, format, arguments);
    text->length += length;
}

void text_add_quoted(Text *text, const char *bytes, size_t length)
{
    text_add(text, "\"");
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        int starts_trigraph = byte == '?' && i > 0 && bytes[i - 1] == '?';
        if (byte == '"' || byte == '\\' || starts_trigraph)
            text_format(text, "\\%c", byte);
        else if (byte == '\n')
            text_add(text, "\\n");
        else if (byte < ' ' || byte > '~')
            text_format(text, "\\%03o", byte);
        else
            text_add_bytes(text, &bytes[i], 1);
    }
    text_add(text, "\"");
}
