#!/bin/sh
# What the passes are there for shows in the generated code. Results are checked elsewhere.
# shellcheck source=tests/harness/functions.sh
. "$HARNESS/functions.sh"

# generate KERNEL leaves the C in kernel.c, and the IR of the SIMD form in kernel.ir.
generate() {
    kernel=$1
    printf '%s\n' "$kernel" >kernel.br
    "$BRCC" --dump kernel.br | sed -n '/after predicate$/,$p' >kernel.ir
    # The checker of BRT_CHECK skips the passes.
    sed -i '/^static const .*_4_f\(\[\]\)* = {$/,/^};/d' kernel.c
}
has() { grep -q -e "$2" "kernel.$1" || fail "no '$2' for: $kernel"; }
lacks() { ! grep -q -e "$2" "kernel.$1" || fail "'$2' for: $kernel"; }

for body in 'r += a' 'r = a * r' 'r = max(a, r)' 'r = r + a + 1' 'r = a > r ? a : r' 'r.x += a.x; r.y = min(r.y, a.y)'; do
    generate "reduce void f(float2 a<>, reduce float2 r<>) { $body; }"
    has c BRT_KERNEL_COMMUTES
done
for body in 'r = a' 'if (a.x > r.x) r = a' 'r.x += a.x'; do
    generate "reduce void f(float2 a<>, reduce float2 r<>) { $body; }"
    lacks c BRT_KERNEL_COMMUTES
done

for body in 'o = a' 'if (a > 0) o = 1; else o = sin(a)' 'o.x = 1; o.y = o.x' \
    'if (a > 0) { o = 1; return; } o = 2'; do
    generate "kernel void f(float a<>, out float2 o<>) { $body; }"
    lacks c READS_OLD
done
for body in 'o += a' 'if (a > 0) o = 1' 'o.x = 1' 'while (a-- > 0) o = a'; do
    generate "kernel void f(float a<>, out float2 o<>) { $body; }"
    has c READS_OLD
done

for index in 'instance().x + 1' 'indexof(o).x - k' 'max(indexof(a).x - 1, 0)' 'indexof(o).y * k + indexof(o).x' \
    '2 * instance().x' 'k - indexof(o).x'; do
    generate "kernel void f(float k, float a<>, float g[], out float o<>) { o = g[$index]; }"
    has ir '= run '
done
for index in 'a' 'k' 'k * indexof(o).x'; do
    generate "kernel void f(float k, float a<>, float g[], out float o<>) { o = g[$index]; }"
    lacks ir '= run '
done

for index in 'instance().yx' 'indexof(o).yx + 1' 'float2(a, 2 * indexof(o).x)'; do
    generate "kernel void f(float a<>, float g[][], out float o<>) { o = g[$index]; }"
    has c BRT_KERNEL_STRIPS
done
for index in 'instance().xy' 'float2(0, a)' 'float2(0, g[indexof(o)])'; do
    generate "kernel void f(float a<>, float g[][], out float o<>) { o = g[$index]; }"
    lacks c BRT_KERNEL_STRIPS
done

generate 'kernel void f(int n, float a<>, out float o<>) { o = 0; while (n--) o += a * a; }'
has ir fma
lacks ir select
generate 'kernel void f(float a<>, out float o<>) { o = a * 0.1 + (a > 0 ? 1.0 / 3.0 : sqrt(2.0)); }'
lacks c BRT_KERNEL_DOUBLE

for body in 'o = g[indexof(o).xy + float2(-3, 2)]' 'o = g[2 - indexof(a).y][max(indexof(a).x, 1)]' \
    'o = 0; for (float j = -3; j <= 3; j++) o += g[indexof(o).y + j][indexof(o).x - j]'; do
    generate "kernel void f(float a<>, float g[][], out float o<>) { $body; }"
    lacks ir ftos
done

# An update becomes the cheapest atomic, and has a plain form if its index can be private.
header='kernel void f(int k<>, float v<>, int n, out float o[], out int c[][])'
for body in 'o[k]++' 'o[instance().x % n]++' 'o[k] = v + o[k] - n' 'o[k] = fmin(v, o[k])' 'float t = o[k]; if (v > 0) o[k] = t + v'; do
    generate "$header { $body; (void)c; }"
    has c 'BRT_TALLY_atomic_m*[ai][dn]d*_f32'
    lacks c '[.]unshared'
done
for body in 'o[instance().x] *= v' 'o[indexof(v).y * n + indexof(v).x]++' 'c[instance().x][k] ^= 1' \
    'for (int j = 0; j < n; j++) o[instance().x * n + j] += v' 'o[4 * instance().x + (k & 3)]++' \
    'c[instance().x / n][instance().x % n]++'; do
    generate "$header { $body; (void)o, (void)c; }"
    has c '[.]unshared'
done
for body in 'o[k] = o[k + 1] + v' 'o[k] = v; c[0][k] = o[k]'; do
    generate "$header { $body; (void)c; }"
    lacks c BRT_KERNEL_ATOMICS
done

# Only a float index without an integer twin needs a look at the call.
for index in 'instance().x * n' '3 * indexof(o).x + 1' '(int)k'; do
    generate "kernel void f(int n, float k, float g[], out float o<>) { o = g[$index]; }"
    lacks c '[.]scout'
done
generate 'kernel void f(float k, float g[], out float o<>) { o = g[k * indexof(o).x]; }'
has c '[.]scout'

# says BODY TEXT: what brcc -v reports of a loop's body.
says() {
    kernel="kernel void f(float n, float a[][], float b[][], float v<>, out float o<>) {
        float2 p = indexof(o).xy; o = 0; $1 }"
    printf '%s\n' "$kernel" >kernel.br
    "$BRCC" -n -v kernel.br 2>kernel.report
    has report "^kernel.br:[12]: f: $2"
}
each='for (float k = 0; k < n; k++)'
says "$each o += a[k][v];" "'a' is gathered lane by lane"
says "$each if ((o += a[0][k]) > v) break;" 'neighbours may leave the loop'
says 'o = v;' 'vectorised: '

generate 'kernel void f(float g[], out float o<>) { for (float i = 3; i >= -3; i -= 2) o += g[i]; }'
lacks c BRT_KERNEL_LOOPS
generate 'kernel void f(int n, float g[], out float o<>) { for (int i = 0; i < n; i++) o += g[i]; }'
has c BRT_KERNEL_LOOPS
generate 'kernel void f(float g[], out float o<>) { for (uint i = 10; i >= 1; i -= 3) o += g[i]; }'

for body in 'r += a' 'r = max(a, r)' 'if (a != 0) r = a'; do
    generate "reduce void f(float a<>, reduce float r<>) { $body; }"
    has c 0scanner_f
    lacks c BRT_KERNEL_STRICT
done
generate 'reduce void f(float2 a<>, reduce float2 r<>) { r = float2(r.x * a.x, r.y * a.x + a.y); }'
has c BRT_KERNEL_STRICT

# Literals beside integers need no doubles where floats only round differently.
header='kernel void f(int i<>, int n, uchar3 c<>, out float o<>)'
for value in 'i * 0.1' 'i / 255.0' '(i + 0.5) / n' '2.0 * i / n - 1.0' '-2.0 + 3.0 * i / n' \
    '2 * M_PI * i / n' 'i - 319.5' '0.299 * c.x + 0.587 * c.y + 0.114 * c.z' 'sqrt(i)' \
    'pow(c.x / 255.0, 2.2)' 'length(int2(i, n))' 'i > 0.1' 'n > 0 ? i * 0.1 : 1.0 / i' \
    'exp(-0.5 * instance().x)' 'ldexp(1.0, i)' 'clamp(i * 0.01, 0.0, 1.0)' 'i as cm'; do
    generate "$header { o = $value; }"
    lacks c BRT_KERNEL_DOUBLE
done
for value in 'i / 1000.0 - 1.7e6' 'sin(i * 0.1)' '(int)(i * 0.1)' 'sqrt(1 - i * 0.1)'; do
    generate "$header { o = $value; }"
    has c BRT_KERNEL_DOUBLE
done
