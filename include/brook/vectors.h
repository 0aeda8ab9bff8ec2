/* Brook's element types as host code sees them: plain structs with the members x, y, z and w, no
 * padding, and a tag of the same name. Brook's own macros use the private names `brt_host_*`, since
 * a program may give the others its own meaning. */
#ifndef BROOK_VECTORS_H
#define BROOK_VECTORS_H

/* <sys/types.h> gives three of these the same meaning, and C11 allows the repeat. */
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

/* A kernel sees these as a float: x / 255 and x / 65535. */
typedef struct fixed {
    uchar x;
} fixed, brt_host_fixed;

typedef struct shortfixed {
    ushort x;
} shortfixed, brt_host_shortfixed;

/* C++ also has constructors, in which the lanes that are left out are 0. */
/* clang-format off */
#ifdef __cplusplus
#define BRT_CONSTRUCTORS2(Vector, Lane)                                                            \
    Vector() = default;                                                                            \
    constexpr Vector(Lane a, Lane b = 0) : x(a), y(b) {}
#define BRT_CONSTRUCTORS3(Vector, Lane)                                                            \
    Vector() = default;                                                                            \
    constexpr Vector(Lane a, Lane b = 0, Lane c = 0) : x(a), y(b), z(c) {}
#define BRT_CONSTRUCTORS4(Vector, Lane)                                                            \
    Vector() = default;                                                                            \
    constexpr Vector(Lane a, Lane b = 0, Lane c = 0, Lane d = 0) : x(a), y(b), z(c), w(d) {}
#else
#define BRT_CONSTRUCTORS2(Vector, Lane)
#define BRT_CONSTRUCTORS3(Vector, Lane)
#define BRT_CONSTRUCTORS4(Vector, Lane)
#endif

#define BRT_VECTORS(name, Lane)                                                                    \
    typedef struct name##2 { Lane x, y; BRT_CONSTRUCTORS2(name##2, Lane) }                         \
        name##2, brt_host_##name##2;                                                               \
    typedef struct name##3 { Lane x, y, z; BRT_CONSTRUCTORS3(name##3, Lane) }                      \
        name##3, brt_host_##name##3;                                                               \
    typedef struct name##4 { Lane x, y, z, w; BRT_CONSTRUCTORS4(name##4, Lane) }                   \
        name##4, brt_host_##name##4
/* clang-format on */

#ifdef __cplusplus
BRT_VECTORS(bool, bool);
#else
BRT_VECTORS(bool, _Bool);
#endif
BRT_VECTORS(char, signed char);
BRT_VECTORS(uchar, uchar);
BRT_VECTORS(short, short);
BRT_VECTORS(ushort, ushort);
BRT_VECTORS(fixed, uchar);
BRT_VECTORS(shortfixed, ushort);
BRT_VECTORS(int, int);
BRT_VECTORS(uint, uint);
BRT_VECTORS(long, long);
BRT_VECTORS(ulong, ulong);
BRT_VECTORS(float, float);
BRT_VECTORS(double, double);

#undef BRT_VECTORS
#undef BRT_CONSTRUCTORS2
#undef BRT_CONSTRUCTORS3
#undef BRT_CONSTRUCTORS4

#endif
