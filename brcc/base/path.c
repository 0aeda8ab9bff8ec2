#include "base/path.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"

bool has_suffix(const char *path, const char *suffix)
{
    size_t length = strlen(path), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(path + length - suffix_length, suffix) == 0;
}

const char *without_suffix(Arena *arena, const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? arena_strndup(arena, path, (size_t)(dot - path)) : path;
}

const char *folder_of(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return arena_strndup(arena, path, slash ? (size_t)(slash + 1 - path) : 0);
}

bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static const char *real_folder_of(Arena *arena, const char *path)
{
    char real[PATH_MAX];
    if (!realpath(arena_format(arena, "%s.", folder_of(arena, path)), real))
        return NULL;
    return arena_format(arena, "%s/", real[1] ? real : "");
}

const char *relative_path(Arena *arena, const char *folder, const char *path)
{
    size_t shared = 0;
    for (size_t i = 0; folder[i] && folder[i] == path[i]; i++)
        if (folder[i] == '/')
            shared = i + 1;
    Text way = {.arena = arena};
    for (size_t i = shared; folder[i]; i++)
        if (folder[i] == '/' && i > 0 && folder[i - 1] != '/')
            text_add(&way, "../");
    text_add(&way, path + shared);
    return text_string(&way);
}

const char *way_between(Arena *arena, const char *from, const char *to)
{
    const char *start = real_folder_of(arena, from), *end = real_folder_of(arena, to);
    if (!start || !end || strcmp(start, end) == 0)
        return "";
    return to[0] == '/' ? folder_of(arena, to) : relative_path(arena, start, end);
}
