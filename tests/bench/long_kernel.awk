# Prints one kernel of 300 lines, for timing its build: arithmetic, library functions, gathers,
# branches and loops, each step depending on the one before.

BEGIN {
    print "kernel void long_kernel(float table[][], float4 a<>, out float4 result<>)"
    print "{"
    print "    float2 p = indexof(result).xy;"
    print "    float4 v = a;"
    print "    float s = a.x, t = a.y;"
    split("exp log sin cos sqrt floor abs", functions, " ")
    for (i = 1; i <= 29; i++) {
        printf "    s = s * %d.25f + t * v.z;\n", i
        printf "    t = %s(s) - v.w;\n", functions[i % 7 + 1]
        printf "    v = v.yzwx * s + float4(t, %d, s, 1);\n", i
        printf "    t += table[p + float2(%d, %d)];\n", i % 5 - 2, i % 3 - 1
        print "    s = clamp(s / (1 + dot(v, v)), -1, 1);"
        if (i % 6 == 0)
            print "    for (float k = 0; k < t; k++) {"
        else
            print "    if (s > t) {"
        printf "        s = max(s, v.x) - %d;\n", i
        print "        v.xy = v.zw * s;"
        print "    }"
        print "    t = s < 0 ? t * t : lerp(t, v.y, s);"
    }
    print "    v.x += s;"
    print "    v.y += t;"
    print "    v = normalize(v);"
    print "    result = v;"
    print "}"
}
