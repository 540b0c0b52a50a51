; PASSES: -expand-constant-expr
; CHECK: [[ADDRESS:%.*]] = getelementptr i8, ptr @g, i32 4
; CHECK-NEXT: [[NUMBER:%.*]] = ptrtoint ptr [[ADDRESS]] to i32
; CHECK-NEXT: br i1 %c
; CHECK: phi i32 [ [[NUMBER]], %start ], [ [[NUMBER]], %start ]
@g = global i64 0
define i32 @f(i1 %c) {
start:
  br i1 %c, label %end, label %end
end:
  %x = phi i32 [ptrtoint (ptr getelementptr (i8, ptr @g, i32 4) to i32), %start],
               [ptrtoint (ptr getelementptr (i8, ptr @g, i32 4) to i32), %start]
  ret i32 %x
}
