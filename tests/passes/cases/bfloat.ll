; PASSES: -promote-half
; 1.00390625 is halfway between two bfloats, so it rounds to the even one, 1.0.
; CHECK: store i16 16256, ptr %p
; CHECK: store i16 16257, ptr %p
; CHECK: ret float -2.500000e+00
define float @f(ptr %p) {
  %tie = fptrunc double 1.00390625 to bfloat
  store bfloat %tie, ptr %p
  %above = fptrunc double 1.005859375 to bfloat
  store bfloat %above, ptr %p
  %wide = fpext bfloat 0xRC020 to float
  ret float %wide
}
