; PASSES: -expand-varargs
; Clang's va_arg looks for an __int128 at a multiple of 16.
; CHECK: [[BUFFER:%.*]] = alloca i8, i32 32, align 16
; CHECK: getelementptr i8, ptr [[BUFFER]], i32 16
; CHECK-NEXT: store i128 2
declare void @g(...)
define void @f() {
  call void (...) @g(i32 1, i128 2)
  ret void
}
