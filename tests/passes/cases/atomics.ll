; PASSES: -nacl-rewrite-atomics
; CHECK-LABEL: @accesses
; CHECK-NEXT: call i32 @llvm.nacl.atomic.load.i32(ptr %p, i32 6)
; CHECK-NEXT: %f = bitcast i32 %{{.*}} to float
; CHECK-NEXT: call void @llvm.nacl.atomic.store.i8(i8 1, ptr %p, i32 4)
; CHECK-NEXT: call i64 @llvm.nacl.atomic.rmw.i64(i32 4, ptr %p, i64 3, i32 6)
; CHECK-NEXT: call i16 @llvm.nacl.atomic.cmpxchg.i16(ptr %p, i16 1, i16 2, i32 5, i32 3)
define void @accesses(ptr %p) {
  %f = load volatile float, ptr %p, align 4
  store atomic i8 1, ptr %p release, align 1
  %old = atomicrmw and ptr %p, i64 3 monotonic
  %pair = cmpxchg weak ptr %p, i16 1, i16 2 release acquire
  ret void
}

; CHECK-LABEL: @misaligned
; CHECK-COUNT-2: call i16 @llvm.nacl.atomic.load.i16
define i32 @misaligned(ptr %p) {
  %x = load volatile i32, ptr %p, align 2
  ret i32 %x
}

; CHECK-LABEL: @nand
; CHECK: loop:
; CHECK-NEXT: %old = phi i32
; CHECK-NEXT: and i32 %old, %x
; CHECK-NEXT: [[NEW:%.*]] = xor i32 %{{.*}}, -1
; CHECK-NEXT: call i32 @llvm.nacl.atomic.cmpxchg.i32(ptr %p, i32 %old, i32 [[NEW]], i32 6, i32 3)
; CHECK: ret i32 %old
define i32 @nand(ptr %p, i32 %x) {
  %old = atomicrmw nand ptr %p, i32 %x seq_cst
  ret i32 %old
}
