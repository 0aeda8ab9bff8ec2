/* Translates each input in this process. What precedes a form feed in it is the header that it can
 * include, and an input that starts with a blank is a .brh file. The files are written in the
 * current folder. */
#include "target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/translate.h"
#include "source/terminal.h"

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

static bool has_internal_error(DiagnosticList diagnostics)
{
    static const char opening[] = "internal error";
    FOR_EACH (diagnostic, diagnostics)
        if (strncmp(diagnostic->text, opening, strlen(opening)) == 0)
            return true;
    return false;
}

/* False if brcc found fault with itself. */
static bool translate_file(const char *path)
{
    Arena *arena = arena_new();
    Text c = {.arena = arena}, header = c, opencl = c, manifest = c;
    StringList dependencies = {0};
    Translation translation = {is_prototype_file(path) ? NULL : &c, &header, &opencl, &dependencies,
                               .manifest = &manifest};
    Verdict verdict = translate(arena, &(Options){0}, (Installation){"", ""}, path, translation);
    print_diagnostics(verdict.diagnostics);
    free(fuzz_translation);
    fuzz_translation = verdict.has_succeeded ? strdup(text_string(&c)) : NULL;
    bool is_sound = !has_internal_error(verdict.diagnostics);
    arena_free(arena);
    return is_sound;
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
    bool is_sound = translate_file(path);
    fclose(stderr);
    stderr = terminal;
    if (!is_sound || (!fuzz_translation && length == 0)) {
        fprintf(stderr, "brcc failed without blaming the program:\n%s", fuzz_messages);
        abort();
    }
    return 0;
}
