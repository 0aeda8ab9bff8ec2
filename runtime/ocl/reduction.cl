/* What the skeletons around a reduction share: the kinds of its own three parameters. */

#define MEMBER(kind, n) MEMBER_##kind(n)
#define MEMBER_CONSTANT(n)
#define MEMBER_GATHER(n)

#define MEMBER_EARLIER(n) TYPE(n) as_earlier;
#define TAKES_EARLIER(n, POINTER, VALUE)
#define PASS_EARLIER(n) , earlier.as_earlier, (uint4)1

#define MEMBER_LATER(n) TYPE(n) as_later;
#define TAKES_LATER(n, POINTER, VALUE)
#define PASS_LATER(n) , later.as_later, (uint4)1

#define MEMBER_RESULT(n) TYPE(n) as_result;
#define TAKES_RESULT(n, POINTER, VALUE)
#define PASS_RESULT(n) , &result.as_result, (uint4)1

/* Each parameter has a type of its own, but these three have one layout. */
typedef union {
    OWN_PARAMETERS(MEMBER)
} value;

/* The body of a function of `earlier` and `later`. */
#define RETURN_COMBINATION                                                                         \
    value result;                                                                                  \
    BRT_SELF(element)((uint4)0, (uint4)1 OWN_PARAMETERS(PASS));                                    \
    return result

/* An element too large for local memory has a group to itself. */
#if GROUP > 1
#define SHARED local
#else
#define SHARED private
#endif

#define INLINE static inline __attribute__((always_inline))
