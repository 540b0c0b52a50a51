; PASSES: -expand-constant-vectors
; CHECK: insertelement <4 x i32> undef, i32 0, i32 0
; CHECK: [[V:%.*]] = insertelement <4 x i32> %{{.*}}, i32 0, i32 3
; CHECK-NEXT: ret <4 x i32> [[V]]
define <4 x i32> @f() {
  ret <4 x i32> zeroinitializer
}
