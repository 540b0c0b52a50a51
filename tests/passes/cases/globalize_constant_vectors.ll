; PASSES: -globalize-constant-vectors
; CHECK: @vector = internal unnamed_addr constant <4 x i32> <i32 1, i32 2, i32 3, i32 4>
; CHECK: [[V:%.*]] = load <4 x i32>, ptr @vector, align 4
; CHECK-NEXT: add <4 x i32> %a, [[V]]
; CHECK-NEXT: ret <4 x i32> [[V]]
define <4 x i32> @f(<4 x i32> %a) {
  %b = add <4 x i32> %a, <i32 1, i32 2, i32 3, i32 4>
  ret <4 x i32> <i32 1, i32 2, i32 3, i32 4>
}
