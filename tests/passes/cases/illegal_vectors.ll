; PASSES: -scalarize-vectors
; CHECK-COUNT-2: load double
; CHECK-COUNT-2: fadd double
; CHECK-COUNT-2: store double
; CHECK-NEXT: add <4 x i32>
define void @f(ptr %p, <4 x i32> %legal) {
  %v = load <2 x double>, ptr %p
  %w = fadd <2 x double> %v, %v
  store <2 x double> %w, ptr %p
  %x = add <4 x i32> %legal, %legal
  ret void
}
