; PASSES: -nacl-promote-i1-ops
; CHECK: load i8, ptr %p
; CHECK: sext i1 %a to i8
; CHECK: icmp slt i8
; CHECK-NEXT: xor i1
; CHECK: store i8
; CHECK: switch i8
; CHECK-NEXT: i8 1, label %end
define void @f(ptr %p, i1 %b) {
  %a = load i1, ptr %p
  %less = icmp slt i1 %a, %b
  %x = xor i1 %less, %b
  store i1 %x, ptr %p
  switch i1 %x, label %end [i1 true, label %end]
end:
  ret void
}
