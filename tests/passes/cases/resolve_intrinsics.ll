; PASSES: -resolve-pnacl-intrinsics
; CHECK: %a = load atomic i64, ptr %p acquire, align 8
; CHECK-NEXT: store atomic i64 %a, ptr %p release, align 8
; CHECK-NEXT: atomicrmw or ptr %p, i8 1 acq_rel
; CHECK-NEXT: cmpxchg ptr %p, i32 1, i32 2 seq_cst acquire
; CHECK: fence release
; CHECK-NEXT: asm sideeffect "", "~{memory}"
; CHECK-NEXT: fence seq_cst
; CHECK-NEXT: asm sideeffect "", "~{memory}"
; CHECK-NEXT: call i32 @setjmp(ptr %p)
; CHECK-NEXT: call void @longjmp(ptr %p, i32 %j)
; CHECK-NEXT: call ptr @__nacl_read_tp()
; CHECK-NEXT: ret i1 true
; CHECK-NOT: llvm.nacl
; CHECK: returns_twice
define i1 @f(ptr %p) {
  %a = call i64 @llvm.nacl.atomic.load.i64(ptr %p, i32 3)
  call void @llvm.nacl.atomic.store.i64(i64 %a, ptr %p, i32 4)
  %b = call i8 @llvm.nacl.atomic.rmw.i8(i32 3, ptr %p, i8 1, i32 5)
  %c = call i32 @llvm.nacl.atomic.cmpxchg.i32(ptr %p, i32 1, i32 2, i32 6, i32 3)
  call void @llvm.nacl.atomic.fence(i32 4)
  call void @llvm.nacl.atomic.fence.all()
  %j = call i32 @llvm.nacl.setjmp(ptr %p)
  call void @llvm.nacl.longjmp(ptr %p, i32 %j)
  %t = call ptr @llvm.nacl.read.tp()
  %free = call i1 @llvm.nacl.atomic.is.lock.free(i32 8, ptr %p)
  ret i1 %free
}
declare i64 @llvm.nacl.atomic.load.i64(ptr, i32)
declare void @llvm.nacl.atomic.store.i64(i64, ptr, i32)
declare i8 @llvm.nacl.atomic.rmw.i8(i32, ptr, i8, i32)
declare i32 @llvm.nacl.atomic.cmpxchg.i32(ptr, i32, i32, i32, i32)
declare void @llvm.nacl.atomic.fence(i32)
declare void @llvm.nacl.atomic.fence.all()
declare i32 @llvm.nacl.setjmp(ptr)
declare void @llvm.nacl.longjmp(ptr, i32)
declare ptr @llvm.nacl.read.tp()
declare i1 @llvm.nacl.atomic.is.lock.free(i32, ptr)
