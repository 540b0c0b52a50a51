; PASSES: -remove-freeze -remove-poison
; CHECK: add i32 %a, 0
; CHECK-NEXT: ret i32 undef
define i32 @f(i32 %a) {
  %b = freeze i32 %a
  %c = freeze i32 poison
  %d = add i32 %b, %c
  ret i32 poison
}
