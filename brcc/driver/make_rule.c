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
    Text empty_rules = {.arena = text->arena};
    add_path(text, target);
    text_add(text, ":");
    FOR_EACH (path, dependencies) {
        if (map_get(&listed, *path))
            continue;
        map_put(&listed, *path, path);
        text_add(text, " \\\n ");
        add_path(text, *path);
        if (path > dependencies.items) {
            add_path(&empty_rules, *path);
            text_add(&empty_rules, ":\n");
        }
    }
    text_format(text, "\n%s", text_string(&empty_rules));
}

/* Passes over a line that ends so. */
static bool accept_line(const char **text, const char *ending)
{
    size_t length = strcspn(*text, "\n"), ending_length = strlen(ending);
    if ((*text)[length] != '\n' || length <= ending_length ||
        strncmp(*text + length - ending_length, ending, ending_length) != 0)
        return false;
    *text += length + 1;
    return true;
}

bool is_make_rule(const char *text)
{
    if (!accept_line(&text, ": \\"))
        return false;
    while (*text == ' ' && accept_line(&text, ""))
        continue;
    while (accept_line(&text, ":"))
        continue;
    return *text == '\0';
}
