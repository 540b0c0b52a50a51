; PASSES: -insert-divide-check
; CHECK: udiv i32 %a, 3
; CHECK-NEXT: [[ZERO:%.*]] = icmp eq i32 %b, 0
; CHECK-NEXT: br i1 [[ZERO]], label %trap
; CHECK: call void @llvm.trap()
; CHECK: srem i32 %x, %b
; CHECK-COUNT-4: extractelement
; CHECK: call void @llvm.trap()
; CHECK: sdiv <4 x i32>
define void @f(i32 %a, i32 %b, <4 x i32> %v) {
  %x = udiv i32 %a, 3
  %y = srem i32 %x, %b
  %z = sdiv <4 x i32> %v, %v
  ret void
}
