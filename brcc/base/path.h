/* The names of files and folders. */
#ifndef BRCC_BASE_PATH_H
#define BRCC_BASE_PATH_H

#include <stdbool.h>

#include "base/arena.h"

bool has_suffix(const char *path, const char *suffix);
/* The path without the suffix of its last part. */
const char *without_suffix(Arena *arena, const char *path);

/* The part of a path up to and including its last slash. */
const char *folder_of(Arena *arena, const char *path);
bool is_same_file(const char *a, const char *b);
/* `path` as seen from `folder`, by their text alone. Both are absolute; `folder` ends in a slash.
 */
const char *relative_path(Arena *arena, const char *folder, const char *path);
/* What leads from one file's folder to another's: empty for the same, else it ends in a slash. It
 * is absolute if `to` is. */
const char *way_between(Arena *arena, const char *from, const char *to);
#endif
