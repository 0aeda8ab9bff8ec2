" The messages of brcc, of the C compiler and of a running Brook program.
if exists('current_compiler')
  finish
endif
let current_compiler = 'brcc'

let s:saved_cpo = &cpo
set cpo&vim

CompilerSet makeprg=brcc\ %:S

" A message with a column goes on until its caret. The line that it quotes may look like a message,
" so indented lines are dropped first.
CompilerSet errorformat=
      \%-Z%[\ \\t\|~]%#^%.%#,
      \%-C%\\s%.%#,
      \%-G%*[\ 0-9+]\|%.%#,
      \%E%f:%l:%c:\ error:\ %m,
      \%E%f:%l:%c:\ fatal\ error:\ %m,
      \%W%f:%l:%c:\ warning:\ %m,
      \%I%f:%l:%c:\ note:\ %m,
      \%f:%l:\ %trror:\ %m,
      \%f:%l:\ %tarning:\ %m,
      \brcc:\ %trror:\ %m,
      \%D%*\\a%.%#:\ Entering\ directory\ %*[`']%f',
      \%X%*\\a%.%#:\ Leaving\ directory\ %*[`']%f',
      \%-C%.%#

let &cpo = s:saved_cpo
unlet s:saved_cpo
