; PASSES: -nacl-rewrite-atomics -remove-asm-memory
; CHECK: define
; CHECK-NEXT: call void @llvm.nacl.atomic.fence.all()
; CHECK-NEXT: call void @llvm.nacl.atomic.fence(i32 3)
; CHECK-NEXT: call void @llvm.nacl.atomic.fence(i32 6)
; CHECK-NEXT: ret void
define void @f() {
  call void asm sideeffect "", "~{memory}"()
  fence seq_cst
  call void asm sideeffect "", "~{memory}"()
  fence acquire
  call void asm sideeffect "", "~{memory}"()
  fence seq_cst
  ret void
}
