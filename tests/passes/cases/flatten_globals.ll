; PASSES: -flatten-globals
; CHECK-DAG: @numbers = global [8 x i8] c"\01\00\03\02\00\00\80?", align 8
; CHECK-DAG: @zeroes = global [4000 x i8] zeroinitializer
; CHECK-DAG: @mixed = constant <{ [4 x i8], i32 }> <{ [4 x i8] c"\07\00\00\00", i32 add (i32 ptrtoint (ptr @zeroes to i32), i32 12) }>
; CHECK-DAG: @self = global i32 ptrtoint (ptr @self to i32)
; CHECK-DAG: @flags = global [1 x i8] c"\05"
@numbers = global {i8, i16, float} {i8 1, i16 515, float 1.0}
@zeroes = global [1000 x i32] zeroinitializer
@mixed = constant {i8, ptr} {i8 7, ptr getelementptr (i32, ptr @zeroes, i32 3)}
@self = global ptr @self
@flags = global <4 x i1> <i1 1, i1 0, i1 1, i1 0>
