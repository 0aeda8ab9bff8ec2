#include "source/scratch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "source/diagnostics.h"

bool scratch_open(Arena *arena, Scratch *scratch)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    *scratch =
        (Scratch){.arena = arena, .folder = mkdtemp(arena_format(arena, "%s/brcc-XXXXXX", parent))};
    return scratch->folder || complain("cannot make a folder in '%s': %s", parent, strerror(errno));
}

const char *scratch_path(Scratch *scratch, const char *name)
{
    for (const char *end = name;; end++) {
        end += strcspn(end, "/");
        const char *path =
            arena_format(scratch->arena, "%s/%.*s", scratch->folder, (int)(end - name), name);
        LIST_ADD(scratch->arena, scratch->paths, path);
        if (*end == '\0')
            return path;
        mkdir(path, S_IRWXU);
    }
}

void scratch_remove(const Scratch *scratch)
{
    for (int i = scratch->paths.count - 1; i >= 0; i--)
        remove(scratch->paths.items[i]);
    remove(scratch->folder);
}
