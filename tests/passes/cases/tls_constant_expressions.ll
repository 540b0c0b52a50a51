; PASSES: -nacl-expand-tls-constant-expr
; CHECK: [[ADDRESS:%.*]] = getelementptr i8, ptr @local, i32 1
; CHECK-NEXT: store ptr getelementptr {{.*}}(i8, ptr @shared, i32 1), ptr [[ADDRESS]]
@local = thread_local global i64 0
@shared = global i64 0
define void @f() {
  store ptr getelementptr (i8, ptr @shared, i32 1), ptr getelementptr (i8, ptr @local, i32 1)
  ret void
}
