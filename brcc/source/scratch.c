#include "source/scratch.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "source/interrupt.h"
#include "source/terminal.h"

const char *scratch_open(Arena *arena)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    hold_interrupts();
    const char *folder = mkdtemp(arena_format(arena, "%s/brcc-XXXXXX", parent));
    if (!folder) {
        complain("cannot make a folder in '%s': %s", parent, strerror(errno));
        release_interrupts();
    }
    return folder;
}

const char *scratch_path(Arena *arena, const char *folder, const char *name)
{
    for (const char *end = name; (end = strchr(end, '/')); end++)
        mkdir(arena_format(arena, "%s/%.*s", folder, (int)(end - name), name), S_IRWXU);
    return arena_format(arena, "%s/%s", folder, name);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void scratch_remove(const char *folder)
{
    enum { OPEN_FOLDERS = 8 };
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    release_interrupts();
}
