#include "driver/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "driver/make_rule.h"
#include "source/file.h"
#include "source/interrupt.h"
#include "source/terminal.h"

/* <brook/private/host.h> puts this text in every program. */
static const char program_stamp[] = "@(#) compiled by brcc";

Text generated_text(Arena *arena, OutputKind kind)
{
    Text text = {.arena = arena};
    if (kind == OUTPUT_SOURCE)
        text_add(&text, GENERATED_MARK "\n");
    return text;
}

static bool cannot_write(const char *path)
{
    return complain("cannot write '%s': %s", path, strerror(errno));
}

static bool store(const char *path, const Text *text)
{
    FILE *file = fopen(path, "w");
    if (!file)
        return false;
    bool is_whole = fwrite(text_string(text), 1, text->length, file) == text->length;
    return fclose(file) == 0 && is_whole;
}

bool write_text(const char *path, const Text *text)
{
    return store(path, text) || cannot_write(path);
}

static bool is_generated(Arena *arena, const char *path, const struct stat *status, OutputKind kind)
{
    /* A source is known by its first line, however much data follows. */
    size_t needed = kind == OUTPUT_SOURCE ? strlen(GENERATED_MARK) : (size_t)status->st_size;
    Text old = {.arena = arena};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    text_reserve(&old, needed);
    read_descriptor(descriptor, needed, &old);
    close(descriptor);
    if (kind == OUTPUT_PROGRAM)
        return (status->st_mode & S_IXUSR) &&
               memmem(old.bytes, old.length, program_stamp, sizeof program_stamp);
    if (kind == OUTPUT_MAKE_RULE)
        return is_make_rule(old.bytes);
    return strncmp(old.bytes, GENERATED_MARK, needed) == 0;
}

/* An empty file holds nothing to lose. */
static bool may_replace(Arena *arena, const char *path, OutputKind kind)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           (status.st_size == 0 || is_generated(arena, path, &status, kind));
}

bool create_draft(Arena *arena, Output *output)
{
    char *draft = arena_format(arena, "%s.brcc-XXXXXX", folder_of(arena, output->path));
    int descriptor = mkstemp(draft);
    if (descriptor < 0)
        return cannot_write(output->path);
    output->draft = draft;
    mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, 0666 & ~mask);
    close(descriptor);
    return true;
}

bool flush_standard_output(void)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           complain("cannot write to the standard output: %s", strerror(errno));
}

Output *outputs_claim(Outputs *outputs, const char *path, OutputKind kind)
{
    Arena *arena = outputs->arena;
    FOR_EACH (other, outputs->files) {
        if (strcmp((*other)->path, path) == 0) {
            complain("two outputs would both be '%s'", path);
            return NULL;
        }
    }
    if (access(arena_format(arena, "%s.", folder_of(arena, path)), W_OK) != 0) {
        cannot_write(path);
        return NULL;
    }
    if (!may_replace(arena, path, kind)) {
        complain("'%s' exists and brcc did not generate it; move it, or use -o", path);
        return NULL;
    }
    Output *output = NEW(arena, Output);
    *output = (Output){.path = path, .text = generated_text(arena, kind), .kind = kind};
    LIST_ADD(arena, outputs->files, output);
    return output;
}

bool outputs_commit(Outputs *outputs)
{
    FOR_EACH (item, outputs->files) {
        Output *output = *item;
        if (output->kind == OUTPUT_PROGRAM)
            continue;
        if (!create_draft(outputs->arena, output))
            return false;
        if (!store(output->draft, &output->text))
            return cannot_write(output->path);
    }
    if (is_interrupted())
        return false;
    FOR_EACH (item, outputs->files)
        if (rename((*item)->draft, (*item)->path) != 0)
            return cannot_write((*item)->path);
    return true;
}

void outputs_abandon(Outputs *outputs)
{
    FOR_EACH (item, outputs->files) {
        if ((*item)->draft)
            unlink((*item)->draft);
        if (!is_interrupted())
            unlink((*item)->path);
    }
}
