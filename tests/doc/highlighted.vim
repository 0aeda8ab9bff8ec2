" In highlighted.txt a line that starts with @ names the group at that column of the code above it,
" or has - for none. Writes each difference to the file `differences`.
let s:wanted = []
for s:line in readfile('highlighted.txt')
  if s:line =~# '^@'
    call add(s:wanted, [line('$') - 1, match(s:line, '[^@ ]') + 1, matchstr(s:line, '\S\+$')])
  else
    call append(line('$') - 1, s:line)
  endif
endfor

call assert_equal(['brook', 1, 0], [&filetype, &cindent, &binary])
for [s:row, s:column, s:group] in s:wanted
  let s:got = synIDattr(synID(s:row, s:column, 1), 'name')
  let s:is_plain = synIDattr(synIDtrans(hlID(s:got)), 'name') =~# '^\%(brookExtents\)\=$'
  call assert_equal(s:group, s:is_plain ? '-' : s:got, getline(s:row)[s:column - 1 :])
endfor
call writefile(v:errors, 'differences')
