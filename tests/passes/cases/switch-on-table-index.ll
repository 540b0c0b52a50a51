; PASSES: -switch-on-table-index
; CHECK: switch i32 %opcode, label %other [
; CHECK-NEXT: i32 1, label %one
; CHECK-NEXT: i32 0, label %two
; CHECK-NEXT: i32 7, label %other
; CHECK-NEXT: i32 3, label %two
; CHECK: phi i32 [ 2, %start ], [ 2, %start ]
@labels = internal constant [4 x i32] [i32 20, i32 10, i32 99, i32 20]
define i32 @f(i32 %opcode) {
start:
  %entry = getelementptr [4 x i32], ptr @labels, i32 0, i32 %opcode
  %label = load i32, ptr %entry
  switch i32 %label, label %other [i32 10, label %one  i32 20, label %two  i32 30, label %other]
one:
  ret i32 1
two:
  %x = phi i32 [2, %start]
  ret i32 %x
other:
  ret i32 0
}
