/* Private: what brcc reads for <assert.h>. In kernels `assert` is built in, and the C library's
 * macro would hide it. Host code is compiled from its own text, and so gets the real one. */
#include_next <assert.h>

#undef assert
#define assert assert
