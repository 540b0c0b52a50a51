; PASSES: -nacl-rewrite-atomics -rewrite-llvm-intrinsic-calls -expand-constant-expr -nacl-strip-attributes
; NEEDS: LLVM 22
@variable = global i32 0

; CHECK-LABEL: @flags
; CHECK-NEXT: icmp ult i32 %a, 7
; CHECK-NEXT: fpext float %x to double
define double @flags(i32 %a, float %x) {
  %less = icmp samesign ult i32 %a, 7
  %wide = fpext nnan float %x to double
  ret double %wide
}

; CHECK-LABEL: @addresses(ptr %p)
; CHECK-NEXT: ptrtoint ptr %p to i32
; CHECK-NEXT: ptrtoint ptr @variable to i32
; CHECK-NEXT: add
; CHECK-NEXT: ret
define i32 @addresses(ptr captures(address) %p) {
  %address = ptrtoaddr ptr %p to i32
  %sum = add i32 %address, ptrtoaddr (ptr @variable to i32)
  call void (...) @llvm.fake.use(i32 %sum)
  ret i32 %sum
}

; CHECK-LABEL: @stack
; CHECK-NEXT: alloca
define ptr @stack() {
  %top = call ptr @llvm.stackaddress.p0()
  ret ptr %top
}
