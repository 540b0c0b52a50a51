; PASSES: -hold-vectors
; A short vector goes through an integer. Taking one half of a long one costs nothing.
; CHECK: define <4 x i32> @short_and_long(ptr %p)
; CHECK-NEXT: load i64, ptr %p
; CHECK-NEXT: call <4 x i32> @pnacl.insert.v2i64.v2i64.0.0(
; CHECK-NEXT: bitcast <4 x i32> {{.*}} to <16 x i8>
; CHECK-NEXT: call <4 x i32> @pnacl.zext.v8i8.v8i32.0(
; CHECK-NEXT: [[HIGH:%.*]] = call <4 x i32> @pnacl.zext.v8i8.v8i32.1(
; CHECK-NEXT: ret <4 x i32> [[HIGH]]
define <4 x i32> @short_and_long(ptr %p) {
  %bytes = load <8 x i8>, ptr %p
  %wide = zext <8 x i8> %bytes to <8 x i32>
  %r = shufflevector <8 x i32> %wide, <8 x i32> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
  ret <4 x i32> %r
}

; CHECK: define <4 x i32> @whole(<4 x i32> %a, ptr %p)
; CHECK-NEXT: load <4 x i32>, ptr %p
; CHECK-NEXT: call <4 x i32> @pnacl.add.v2i64.v2i64.0(
; CHECK-NEXT: call <4 x i32> @pnacl.shuffle.v2i64.v2i64.0.1.2(
; CHECK-NEXT: ret <4 x i32>
define <2 x i64> @whole(<2 x i64> %a, ptr %p) {
  %b = load <2 x i64>, ptr %p
  %sum = add <2 x i64> %a, %b
  %r = shufflevector <2 x i64> %sum, <2 x i64> %a, <2 x i32> <i32 1, i32 2>
  ret <2 x i64> %r
}
