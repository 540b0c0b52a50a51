; PASSES: -fix-vector-load-store-alignment
; CHECK: %v = load <4 x i32>, ptr %p, align 4
; CHECK-NEXT: [[BYTES:%.*]] = bitcast <4 x i32> %v to <16 x i8>
; CHECK-NEXT: store <16 x i8> [[BYTES]], ptr %p, align 1
define void @f(ptr %p) {
  %v = load <4 x i32>, ptr %p, align 16
  store <4 x i32> %v, ptr %p, align 2
  ret void
}
