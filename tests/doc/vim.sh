#!/bin/sh
# Vim, with doc/editors/vim as a package: syntax groups, and the quickfix list.
# shellcheck source=tests/harness/commands.sh
. "$HARNESS/commands.sh"

vim --version 2>/dev/null | grep -q '+syntax' || lacks Vim
mkdir -p pack/brook/start bin
ln -s "$SOURCE_DIR/doc/editors/vim" pack/brook/start/brook
ln -s "$BRCC" bin/brcc
PATH=$PWD/bin:$PATH
cat >vimrc <<'VIM'
set nocompatible encoding=utf-8 shell=sh noswapfile packpath=. runtimepath=$VIMRUNTIME
packloadall!
filetype plugin indent on
syntax on
VIM

# edit FILE ARGUMENT...
edit() {
    vim -es -V1 -i NONE -u vimrc "$@" -c 'quitall!' </dev/null >said 2>&1 || fail "Vim: $(cat said)"
}

cp "$SOURCE_DIR/tests/doc/highlighted.txt" .
edit new.br -S "$SOURCE_DIR/tests/doc/highlighted.vim"
diff /dev/null differences

# Vim would compress a .br file with this.
printf '#!/bin/sh\ntouch "%s/compressed"\n' "$PWD" >bin/brotli
chmod +x bin/brotli
edit new.br -c write
edit new.br -c write
[ ! -e compressed ] || fail "Vim took new.br for Brotli"

# make_in FILE FLAGS: leaves the quickfix list of `:make FLAGS` in the file `entries`.
make_in() {
    entry='printf("%s %d %d %s %s", bufname(v.bufnr), v.lnum, v.col, toupper(v.type), v.text)'
    edit "$1" -c 'compiler brcc' -c "silent make! $2" \
        -c "call writefile(map(getqflist(), {_, v -> $entry}), 'entries')"
}

cat >'a fault.br' <<'BROOK'
kernel void half(out float o<>) { o = 1/2; }
kernel void tell(out float o<>)
{
	printf("a.br:1:1: error: %f\n", x);
	o = 0;
}
BROOK
make_in 'a fault.br' -n
diff -u - entries <<'LIST'
a fault.br 1 40 W 1/2 divides integers and gives 0; write 1.0/2 for the fraction
a fault.br 4 34 E 'x' is not declared
LIST

cat >late.br <<'BROOK'
#include <stdio.h>
kernel void next(float g[], out float o<>) { o = g[instance().x + 1] + 1/2; }
int main(void)
{
    float a<4>;
    fputs("started\n", stderr);
    next(a, a);
    streamPrint(a.domain(0, 5));
}
BROOK
export BRT_CHECK=warn
make_in late.br '--run -O0'
diff -u - entries <<'LIST'
late.br 2 73 W 1/2 divides integers and gives 0; write 1.0/2 for the fraction
 0 0  started
late.br 2 0 W kernel 'next': element 3: gather 'g' clamps index 4 in x (stream 'a' <4>); called at late.br:7
late.br 8 0 E domain of 'a': 0 to 5 in x is no range within <4>
LIST

# The C compiler's wording varies.
printf 'int main(void)\n{\n    return absent;\n}\n' >host.br
make_in host.br --exe
grep '^host.br 3 12 E .*absent' entries
! grep -e 'return absent' -e '\^' entries || fail "the C compiler's quote became an entry"
