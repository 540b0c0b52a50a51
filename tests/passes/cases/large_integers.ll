; PASSES: -nacl-expand-ints
; CHECK-NOT: i96
; CHECK: load i64, ptr %p, align 8
; CHECK: load i32
; CHECK: call i64 @pnacl.wide_add.i64.i64.0(
; CHECK: call i64 @pnacl.wide_add.i64.i64.1(
; CHECK: store i64
; CHECK: store i32
; CHECK-NOT: i96
define void @f(ptr %p) {
  %x = load i96, ptr %p, align 8
  %y = add i96 %x, 1
  store i96 %y, ptr %p, align 8
  ret void
}
