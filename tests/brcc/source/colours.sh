#!/bin/sh
# Messages are coloured on a terminal, and nowhere else.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

script -qec true /dev/null </dev/null || skip "there is no 'script', or no terminal for it"
echo 'kernel void k(out float o<>) { o = 1/2 + x; }' >faulty.br
escape=$(printf '\033')
export TERM=xterm
unset NO_COLOR

# on_terminal FILE [VARIABLE=VALUE]
on_terminal() {
    script -qec "${2:-} \"\$BRCC\" $1" /dev/null </dev/null | tr -d '\r' >messages
}

exits 1 "$BRCC" faulty.br
mv messages plain
! grep -q "$escape" plain || fail "a file got colours"

on_terminal faulty.br
says "${escape}[1;31merror:${escape}[0m 'x' is not declared"
says "${escape}[1;35mwarning:"
sed "s/$escape\[[0-9;]*m//g" messages | cmp - plain || fail "the colours changed the words"

on_terminal absent.br NO_COLOR=
says "${escape}[1;31merror:${escape}[0m cannot read"

for setting in NO_COLOR=1 TERM=dumb; do
    on_terminal faulty.br $setting
    cmp messages plain || fail "$setting left colours"
done
