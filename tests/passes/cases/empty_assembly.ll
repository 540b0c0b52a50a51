; PASSES: -remove-asm-memory
; CHECK: define
; CHECK-NEXT: call void asm sideeffect "nop"
; CHECK-NEXT: ret i32 %b
define i32 @f(i32 %a, i32 %b) {
  call void asm sideeffect "", "~{memory}"()
  call void asm sideeffect "nop", "~{memory}"()
  %r = call i32 asm "", "=r,r,0"(i32 %a, i32 %b)
  ret i32 %r
}
