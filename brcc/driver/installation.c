#include "driver/installation.h"

#include <limits.h>
#include <unistd.h>

#include "base/path.h"
#include "driver/configured.h"
#include "source/file.h"

/* A build tree's pkg-config file says where the sources are. */
static bool find_build_tree(Arena *arena, const char *own_folder, Installation *found)
{
    static const char key[] = "\nincludedir=";
    Text description = {.arena = arena};
    if (!read_file(arena_format(arena, "%s../brook-uninstalled.pc", own_folder), MAX_SOURCE_BYTES,
                   &description))
        return false;
    const char *value = strstr(text_string(&description), key);
    if (!value)
        return false;
    value += strlen(key);
    found->include_folder = arena_strndup(arena, value, strcspn(value, "\n"));
    found->library_folder = arena_format(arena, "%s../runtime/.libs", own_folder);
    return true;
}

/* The folder that lies to brcc's own as the configured one lies to the configured bindir. */
static const char *relocate(Arena *arena, const char *own_folder, const char *configured)
{
    return arena_format(arena, "%s%s", own_folder,
                        relative_path(arena, BRCC_BINDIR "/", configured));
}

Installation find_installation(Arena *arena)
{
    Installation configured = {BRCC_INCLUDEDIR, BRCC_LIBDIR}, found;
    char own_path[PATH_MAX] = "";
    if (readlink("/proc/self/exe", own_path, sizeof own_path - 1) < 0)
        return configured;
    const char *own_folder = folder_of(arena, own_path);
    if (find_build_tree(arena, own_folder, &found))
        return found;
    found = (Installation){relocate(arena, own_folder, configured.include_folder),
                           relocate(arena, own_folder, configured.library_folder)};
    const char *header = arena_format(arena, "%s/brook/brook.h", found.include_folder);
    return access(header, R_OK) == 0 ? found : configured;
}
