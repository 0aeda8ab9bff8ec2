# shellcheck shell=sh
# A corner is outside the set and dark; the centre is close to it and bright.
red() {
    od -An -tu1 -N1 -j $((16 + 3 * ($2 * 1200 + $1))) julia.ppm
}
[ "$(head -n 1 julia.ppm)" = 'P6 1200 720 255' ]
[ "$(wc -c <julia.ppm)" -eq $((16 + 3 * 1200 * 720)) ]
[ "$(red 0 0)" -lt 64 ]
[ "$(red 600 360)" -gt 192 ]
