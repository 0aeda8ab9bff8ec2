#include "driver/old_flags.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

static const char letters_without_value[] = "ANSabcdeflrstwxyz";

static bool is_listed(const char *value, const char *list)
{
    for (size_t length; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        if (strlen(value) == length && strncasecmp(value, list, length) == 0)
            return true;
    }
    return false;
}

/* The two compilers disagree on whether -a, -f and -w take a value. Brook+'s -pp is -p with p. */
static bool is_value_of(char letter, const char *value)
{
    switch (letter) {
    case 'a':
        return is_listed(value, "default x800 6800");
    case 'f':
        return is_listed(value, "default cgc fxc");
    case 'p':
        return is_listed(value, "p arb cal cpu cpumt ctm fp30 fp40 gles glsl legacy ps20 ps2a "
                                "ps2b ps30");
    case 'w':
        return *value && strspn(value, "0123456789") == strlen(value);
    default:
        return false;
    }
}

int old_flag_length(const char *word, const char *next)
{
    char letter = word[1];
    if (letter == '\0')
        return 0;
    if (word[2] != '\0')
        return is_value_of(letter, word + 2);
    if (next && is_value_of(letter, next))
        return 2;
    return strchr(letters_without_value, letter) != NULL;
}
