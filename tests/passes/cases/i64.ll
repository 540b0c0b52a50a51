; PASSES: -expand-illegal-ints -dce
; An external function keeps its type, and an atomic access its width.
; CHECK-LABEL: define i64 @external(
; CHECK: load atomic i64
; CHECK: call void @add(ptr sret(i64)
define i64 @external(ptr %p) {
  %a = load atomic i64, ptr %p seq_cst, align 8
  %sum = call i64 @add(i64 %a, i64 1)
  ret i64 %sum
}

; CHECK-LABEL: define internal void @add(
; CHECK-NOT: i64 %
; CHECK: [[LOW:%.*]] = add i32
; CHECK-NEXT: icmp ult i32 [[LOW]]
; CHECK-NOT: i64 %
; CHECK: store i32 [[LOW]]
; CHECK: store i32
; CHECK-NEXT: ret void
define internal i64 @add(i64 %a, i64 %b) {
  %sum = add i64 %a, %b
  ret i64 %sum
}
