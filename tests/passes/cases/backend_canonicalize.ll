; PASSES: -backend-canonicalize
; CHECK: shufflevector <4 x i32> %v
; CHECK-NOT: insertelement
define <4 x i32> @swap(<4 x i32> %v) {
  %first = extractelement <4 x i32> %v, i32 0
  %second = extractelement <4 x i32> %v, i32 1
  %half = insertelement <4 x i32> %v, i32 %second, i32 0
  %whole = insertelement <4 x i32> %half, i32 %first, i32 1
  ret <4 x i32> %whole
}
