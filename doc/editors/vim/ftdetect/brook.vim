autocmd BufNewFile,BufRead *.br,*.brh,*.bri setfiletype brook
