/* Brook's element types as host code sees them: plain structs with the members x, y, z and w, no
 * padding, and a tag of the same name. */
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
} fixed;

typedef struct shortfixed {
    ushort x;
} shortfixed;

#define BRT_VECTORS(name, Lane)                                                                    \
    typedef struct name##2                                                                         \
    {                                                                                              \
        Lane x, y;                                                                                 \
    }                                                                                              \
    name##2;                                                                                       \
    typedef struct name##3                                                                         \
    {                                                                                              \
        Lane x, y, z;                                                                              \
    }                                                                                              \
    name##3;                                                                                       \
    typedef struct name##4                                                                         \
    {                                                                                              \
        Lane x, y, z, w;                                                                           \
    }                                                                                              \
    name##4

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

#endif
