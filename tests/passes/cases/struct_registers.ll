; PASSES: -expand-struct-regs
; CHECK: [[FIRST:%.*]] = load i8, ptr %p, align 4
; CHECK: load i16, ptr %{{.*}}, align 2
; CHECK: load i16, ptr %{{.*}}, align 4
; CHECK: select i1 %c, i8 [[FIRST]], i8 0
; CHECK: %x = select i1 %c, i16 7, i16 0
; CHECK-NEXT: ret i16 %x
define i16 @f(ptr %p, i1 %c) {
  %old = load {i8, [2 x i16]}, ptr %p, align 4
  %new = insertvalue {i8, [2 x i16]} %old, i16 7, 1, 1
  %either = select i1 %c, {i8, [2 x i16]} %new, {i8, [2 x i16]} zeroinitializer
  %x = extractvalue {i8, [2 x i16]} %either, 1, 1
  ret i16 %x
}
