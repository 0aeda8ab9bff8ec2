" Brook, on top of Vim's syntax for C.
if exists('b:current_syntax')
  finish
endif
runtime! syntax/c.vim

let s:saved_cpo = &cpo
set cpo&vim

let s:builtins = '
      \ abs acos acosh all any asin asinh atan atan2 atanh atomicAdd atomicCAS atomicExch
      \ atomicMax atomicMin cbrt ceil clamp copysign cos cosh cross degrees distance dot erf
      \ erfc exp exp2 expm1 fabs floor fma fmax fmin fmod frac frc frexp hypot isfinite isinf
      \ isinf_sign isnan ldexp len length lerp log log10 log1p log2 mad max min modf normalize
      \ pow radians rint round rsqrt saturate sign sin sinh smoothstep sqrt step tan tanh trunc'
let s:host_functions = '
      \ streamBuffer streamCopy streamCount streamCreate streamDomain streamExtent streamFill
      \ streamGatherOp streamIterator streamPrint streamPushed streamRead streamScan streamScanExclusive
      \ streamScatterOp streamSize streamSort streamSortBy streamSwap streamWrap
      \ streamWrapBuffer streamWrite'

" A variable or a member may have any of these names, so only calls count.
function! s:Calls(group, names, suffix) abort
  execute 'syntax match' a:group
        \ '/\v(\.|-\>)@2<!<%(' . join(split(a:names), '|') . ')' . a:suffix . '\ze\s*\(/'
endfunction

call s:Calls('brookBuiltin', s:builtins, 'f?')
call s:Calls('brookBuiltin', 'instance push', '')
call s:Calls('brookHost', s:host_functions . ' brt_\w+', '')
syntax match brookHost /\v\.@1<=domain%(Offset|Size)?\ze\s*\(/
syntax keyword brookOperator indexof

syntax match brookType /\v<%(bool|u?char|u?short|u?int|u?long|float|double)[2-4]>/
syntax match brookType /\v<%(short)?fixed[2-4]?>/
syntax keyword brookType uchar ushort uint ulong brt_stream

" These are keywords before a type and a name, and plain names elsewhere.
syntax match brookKeyword /\v<%(kernel|reduce|out|iter|vout)\ze\_s+%(as>)@!\h\w*\_s+\h/
syntax match brookKeyword /\v<%(kernel|reduce)\ze\s+\h\w*\s*\(/
syntax match brookKeyword /\v<vout\ze\s*\[[^]]*\]\_s*\h\w*\_s+\h/
syntax match brookBuiltin /\v(\=\s*)@9<=<iter\ze\s*\(/

" `as` stands between an operand and a unit.
syntax region brookUnit oneline end=/\v%(\w|[^\x00-\x7f])+/ matchgroup=brookOperator
      \ start=/\v([[:alnum:]_.)\]]\s*)@9<=<as\s+\ze%(as\s+\h)@!%(\h|[^\x00-\x7f])/

" No comparison ends in `>`, so one that closes a declarator closes a shape.
syntax region brookExtents oneline contains=cNumbers,cParen,cComment,brookHost matchgroup=brookShape
      \ start=/\v([[:alnum:]_)]\s*)@9<=\<\ze%(\>|%([^<>;]|\<\<|\>\>|-\>)*\>%(\s*[,;)]|\s+\=))/
      \ skip=/->\|>>/ end=/>/

highlight default link brookBuiltin Function
highlight default link brookHost Function
highlight default link brookKeyword StorageClass
highlight default link brookOperator Operator
highlight default link brookShape Special
highlight default link brookType Type
highlight default link brookUnit Constant

let b:current_syntax = 'brook'
let &cpo = s:saved_cpo
unlet s:saved_cpo
