; PASSES: -constant-insert-extract-element-index
; CHECK: [[SLOT:%.*]] = alloca <4 x i32>
; CHECK: insertelement <4 x i32> %v, i32 7, i32 1
; CHECK: [[INDEX:%.*]] = urem i32 %i, 4
; CHECK: getelementptr i32, ptr [[SLOT]], i32 [[INDEX]]
; CHECK-NEXT: %x = load i32
define i32 @f(<4 x i32> %v, i32 %i) {
  %w = insertelement <4 x i32> %v, i32 7, i64 5
  %x = extractelement <4 x i32> %w, i32 %i
  ret i32 %x
}
