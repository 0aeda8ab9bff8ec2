#include "core/checking.h"

#include "core/setting.h"

#include <string.h>

brt_check_mode brt_checking;

bool brt_choose_checking(brt_error *error)
{
    static const char *const names[] = {"0", "1", "warn", "compare"};
    const char *setting = brt_setting("BRT_CHECK");
    if (!setting)
        return true;
    for (brt_check_mode mode = BRT_CHECK_OFF; mode <= BRT_CHECK_COMPARE; mode++)
        if (strcmp(setting, names[mode]) == 0) {
            brt_checking = mode;
            return true;
        }
    return BRT_FAIL(error, "BRT_CHECK is '%s', but must be 0, 1, warn or compare", setting);
}
