; PASSES: -expand-arith-with-overflow -expand-struct-regs
; CHECK: [[SUM:%.*]] = add i32 %a, %b
; CHECK-NEXT: %flag = icmp ult i32 [[SUM]], %a
; CHECK-NEXT: ret i1 %flag
; CHECK-NOT: with.overflow
define i1 @f(i32 %a, i32 %b) {
  %pair = call {i32, i1} @llvm.uadd.with.overflow.i32(i32 %a, i32 %b)
  %flag = extractvalue {i32, i1} %pair, 1
  ret i1 %flag
}
