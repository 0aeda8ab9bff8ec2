#include "core/setting.h"

#include <stdlib.h>
#include <string.h>

const char *brt_setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool brt_read_switch(const char *name, bool *is_on, brt_error *error)
{
    const char *value = brt_setting(name);
    if (!value)
        return true;
    if (strcmp(value, "0") != 0 && strcmp(value, "1") != 0)
        return BRT_FAIL(error, "%s is '%s', but must be 0 or 1", name, value);
    *is_on = *value == '1';
    return true;
}
