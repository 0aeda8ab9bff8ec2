#!/bin/sh
# C++ in host code gets brcc's own message, and C that looks like it gets none.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

# refused WHAT LINE: the line is the third, after a kernel and a struct.
refused() {
    printf '%s\n' 'kernel void one(out float o<>) { o = 1; }' 'struct Point { float x; };' "$2" >old.br
    exits 1 "$BRCC" old.br
    grep "^old.br:3:.* error: .*but host code is C; " messages | grep -qF -e "$1" ||
        fail "no error about $1 for '$2': $(cat messages)"
    ! grep error: messages | grep -v '^old.br:3:.*C++' || fail "another error for: $2"
}

for header in iostream vector iostream.h; do
    refused "'$header' is a C++ header" "#include <$header>"
done
refused 'include <math.h>' '#include <cmath>'
for header in brook.hpp brt.hpp Stream.h; do
    refused "'$header' is a C++ header" "#include <brook/$header>"
done
refused "'class'" 'class Timer { public: Timer(); };'
refused "'class'" 'class Timer;'
refused "'public'" 'struct Timer { public: int n; };'
refused "'enum class'" 'enum class Colour { red };'
refused "'template'" 'template <typename T> T twice(T x) { return 2 * x; }'
refused "'namespace'" 'namespace { int n; }'
refused "'using'" 'using namespace std;'
refused 'extern "C"' 'extern "C" { void f(void); }'
refused "'operator'" 'float2 operator+(float2 a, float2 b);'
refused "'::'" 'void f(void) { std::vector<float> v; }'
refused "'::'" 'void f(void) { ::brook::Stream<float> s; }'
refused 'a template' 'void f(void) { vector<float> v; }'
refused 'malloc and free' 'void f(int n) { float *p = new float[n]; }'
refused "'delete'" 'void f(float *p) { delete[] p; }'
refused "'delete'" 'void f(float *p) { delete (p); }'
refused "'try'" 'void f(void) { try { } catch (...) { } }'
refused 'use printf' 'void f(void) { cout << 1; }'
refused 'a reference' 'void f(float &x) { }'
refused 'a reference' 'void f(const struct Point &p);'
refused 'a reference' 'void f(float4 *v) { float4 &first = v[0]; }'
refused 'a default argument' 'void f(int n = 3);'
refused 'a second function' 'int f(int n) { return n; } float f(float x) { return x; }'
refused 'a second function' 'void f(int n); void f(int n, int m);'
refused 'a member function' 'struct Box { int n; int get(void) { return n; } };'
refused "a member's initialiser" 'struct Box { int n = 1; };'
refused 'a base class' 'struct Box : public Point { int n; };'
refused "a tag as a type's name" 'void f(void) { Point p; }'
refused "a tag as a type's name" 'void f(const Point *p);'
refused 'a cast in this form' 'float f(int n) { return float(n) / 2; }'
refused 'an initialiser in parentheses' 'void f(void) { float2 v(1, 2); }'
refused "'auto'" 'void f(void) { auto x = 1.5; }'
refused 'a lambda' 'void f(void) { g(1, [&](int n) { return n; }); }'
refused 'over a range' 'void f(void) { int a[2]; for (int n : a) { } }'

printf '\n#include <map>\n' >mine.h
echo '#include "mine.h"' >old.br
exits 1 "$BRCC" old.br
says "mine.h:2:1: error: 'map' is a C++ header"

cat >plain.br <<'END'
#ifdef __cplusplus
#include <iostream>
extern "C" {
class Timer;
#endif
#include <brook/brook.h>
#include <stdio.h>
#define WORDS(x) #x
typedef int class, private;
struct new { class template; private : 3; enum { try = 1 } catch; int (*delete)(int); };
struct Point { float x; };
static int using, namespace = 2, operator[2];
static int throw(int n) { return n; }
static int count(int s<>, int friend);
static int count(int s<>, int friend) { return friend + (int)streamCount(s); }
typedef void Nothing;
void rest(Nothing);
void rest(void) { }
inline int twice(int n) { return 2 * n; }
static int virtual(int (*delete)(int), int *const new) { return delete(*new); }
int main(void)
{
    class explicit = 1;
    auto int this = 3;
    int Point = 2, cout = 1, s<2>, ulong = 6;
    struct new public = {.template = 1};
    typedef float mutable;
    mutable half = 0.5f;
    cout <<= 1;
    if (this < sizeof(int) + (ulong & 1) && (Point * this))
        goto protected;
    __asm__("" ::: "memory");
protected:
    for (int i = using ? 1 : 0; i < 1; i++)
        throw(i);
    printf("%d %g %s\n", virtual(twice, &namespace) + explicit + public.template + operator[0] + count(s, cout),
           _Generic(half, struct Point: 0, default: half), WORDS(std::vector<float> &v));
}
#ifdef __cplusplus
}
#endif
END
prints '10 0.5 std::vector<float> &v' "$BRCC" -Werror -O0 --run plain.br
