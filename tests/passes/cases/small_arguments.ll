; PASSES: -expand-small-arguments
; CHECK: define i32 @f(i32 %a, i32 %b)
; CHECK: sext i8 %{{.*}} to i32
; CHECK-NEXT: zext i1 %{{.*}} to i32
; CHECK-NEXT: [[WIDE:%.*]] = call i32 @f(
; CHECK-NEXT: %r = trunc i32 [[WIDE]] to i16
; CHECK-NEXT: sext i16 %r to i32
define signext i16 @f(i8 signext %a, i1 %b) {
  %r = call i16 @f(i8 %a, i1 %b)
  ret i16 %r
}
