#include "driver/make_rule.h"

#include <string.h>

#include "base/map.h"

static void add_path(Text *text, const char *path)
{
    for (; *path; path++) {
        if (strchr(" \t#:", *path))
            text_add(text, "\\");
        else if (*path == '$')
            text_add(text, "$");
        text_add_bytes(text, path, 1);
    }
}

void add_make_rule(Text *text, const char *target, StringList dependencies)
{
    Map listed = {.arena = text->arena};
    add_path(text, target);
    text_add(text, ":");
    FOR_EACH (path, dependencies) {
        if (map_get(&listed, *path))
            continue;
        map_put(&listed, *path, path);
        text_add(text, " \\\n ");
        add_path(text, *path);
    }
    text_add(text, "\n");
}
