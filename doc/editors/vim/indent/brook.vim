if !exists('b:did_indent')
  runtime! indent/c.vim
endif
