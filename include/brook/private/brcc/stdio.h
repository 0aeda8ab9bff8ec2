/* Private: what brcc reads for <stdio.h>. In kernels `printf` is built in, and the macro that
 * _FORTIFY_SOURCE brings would hide it. */
#include_next <stdio.h>

#undef printf
