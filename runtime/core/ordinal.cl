/* The order of a sort's keys. This file is both C and OpenCL C, so that all backends share it.
 *
 * Keys compare as their ordinals do, which are unsigned numbers of the keys' size. A key is given
 * by its bits. `sign` is its sign bit, or 0 if it has none; `infinity` has the bits of a floating
 * type's infinity, and is 0 for an integer. Both zeros get one ordinal, and all NaNs the highest.
 */
#define BRT_ORDINAL(bits, sign, infinity)                                                          \
    ((infinity) ? BRT_FLOATING_ORDINAL((bits) & ~(sign), (bits) & (sign), sign, infinity)          \
                : (bits) ^ (sign))

/* The sign is applied by arithmetic, as no branch could predict it. */
#define BRT_FLOATING_ORDINAL(magnitude, negative, sign, infinity)                                  \
    ((magnitude) > (infinity) ? (sign) | ((sign)-1)                                                \
                              : (sign) + (magnitude)-2 * ((magnitude) & -((negative) != 0)))
