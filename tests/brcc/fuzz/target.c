/* Translates each input in this process. What precedes a form feed in it is the header that it can
 * include, and an input that starts with a blank is a .brh file. The files are written in the
 * current folder. */
#include "target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/translate.h"

char *fuzz_messages, *fuzz_translation;

static void write_file(const char *path, const uint8_t *data, size_t size)
{
    remove(path); /* some file systems wait for the disk when a file is cut short */
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0) {
        perror(path);
        abort();
    }
}

static void translate_file(const char *path)
{
    Arena *arena = arena_new();
    Text c = {.arena = arena}, header = c, opencl = c, manifest = c;
    StringList dependencies = {0};
    Translation translation = {is_prototype_file(path) ? NULL : &c, &header, &opencl, &dependencies,
                               .manifest = &manifest};
    bool succeeded = translate(arena, &(Options){0}, (Installation){"", ""}, path, translation);
    free(fuzz_translation);
    fuzz_translation = succeeded ? strdup(text_string(&c)) : NULL;
    arena_free(arena);
}

/* A line of the input may be quoted among the messages, but a caret follows it. */
static bool reports_internal_error(const char *messages)
{
    for (const char *at = messages; (at = strstr(at, ": error: internal error")); at++) {
        const char *next_line = strchrnul(at, '\n');
        if (next_line[strspn(next_line, "\n\t ")] != '^')
            return true;
    }
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *feed = memchr(data, '\f', size), *start = feed ? feed + 1 : data;
    const char *path = size > 0 && data[0] == ' ' ? "input.brh" : "input.br";
    write_file(HEADER_PATH, data, (size_t)(start - data));
    write_file(path, start, size - (size_t)(start - data));

    FILE *terminal = stderr;
    size_t length;
    free(fuzz_messages);
    stderr = open_memstream(&fuzz_messages, &length);
    translate_file(path);
    fclose(stderr);
    stderr = terminal;
    if (reports_internal_error(fuzz_messages) || (!fuzz_translation && length == 0)) {
        fprintf(stderr, "brcc failed without blaming the program:\n%s", fuzz_messages);
        abort();
    }
    return 0;
}
