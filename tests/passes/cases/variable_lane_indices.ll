; PASSES: -expand-insert-extract-elements
; CHECK: [[SLOT:%.*]] = alloca <4 x i32>
; CHECK: store <4 x i32> %v, ptr [[SLOT]]
; CHECK: [[LANE:%.*]] = getelementptr i32, ptr [[SLOT]]
; CHECK-NEXT: store i32 7, ptr [[LANE]]
; CHECK-NEXT: %w = load <4 x i32>, ptr [[SLOT]]
; CHECK-NEXT: %x = extractelement <4 x i32> %w, i64 1
define i32 @f(<4 x i32> %v, i32 %i) {
  %w = insertelement <4 x i32> %v, i32 7, i32 %i
  %x = extractelement <4 x i32> %w, i64 1
  ret i32 %x
}
