; PASSES: -keep-library-functions -internalize -globaldce -expand-intrinsics
; CHECK: define float @sinf
; CHECK-NOT: @cosf
; CHECK: call float @sinf(float %x)
; CHECK-NOT: llvm.sin
define float @sinf(float %x) {
  ret float %x
}
define float @cosf(float %x) {
  ret float %x
}
define float @_start(float %x) {
  %y = call float @llvm.sin.f32(float %x)
  ret float %y
}
