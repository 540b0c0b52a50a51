; PASSES: -expand-shufflevector
; CHECK: [[X:%.*]] = extractelement <4 x i32> %b, i32 1
; CHECK-NEXT: [[HALF:%.*]] = insertelement <4 x i32> undef, i32 [[X]], i32 0
; CHECK-NEXT: [[Y:%.*]] = extractelement <4 x i32> %a, i32 2
; CHECK-NEXT: %r = insertelement <4 x i32> [[HALF]], i32 [[Y]], i32 3
define <4 x i32> @f(<4 x i32> %a, <4 x i32> %b) {
  %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 5, i32 poison, i32 poison, i32 2>
  ret <4 x i32> %r
}
