; PASSES: -add-pnacl-external-decls
; CHECK: define internal void @setjmp.static()
; CHECK: declare i32 @setjmp(ptr)
; CHECK: declare void @longjmp(ptr, i32)
; CHECK: declare i64 @llvm.nacl.atomic.cmpxchg.i64(ptr, i64, i64, i32, i32)
define internal void @setjmp() {
  ret void
}
