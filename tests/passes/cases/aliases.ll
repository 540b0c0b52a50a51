; PASSES: -resolve-aliases
; CHECK-NOT: = alias
; CHECK: call void @f()
@first = alias void (), ptr @f
@second = alias void (), ptr @first
define void @f() {
  call void @second()
  ret void
}
