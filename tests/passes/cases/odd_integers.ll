; PASSES: -nacl-promote-ints
; An i24 access touches three bytes.
; CHECK: define i64 @f(ptr %p)
; CHECK: load i16, ptr %p, align 4
; CHECK: load i8, ptr %{{.*}}, align 2
; CHECK: add i32
; CHECK-NEXT: and i32 %{{.*}}, 16777215
; CHECK: switch i32
; CHECK-NEXT: i32 16777215, label %end
define i40 @f(ptr %p) {
  %x = load i24, ptr %p, align 4
  %y = add i24 %x, 1
  switch i24 %y, label %end [i24 -1, label %end]
end:
  %z = zext i24 %y to i40
  ret i40 %z
}
