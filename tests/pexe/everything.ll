; Each kind of instruction and initializer, written as pnacl-dis prints it or more loosely.
@zeroes = global [100 x i32] zeroinitializer
@mixed = constant { i8, ptr, double, ptr } { i8 1, ptr @pick, double 1.5,
                                             ptr getelementptr (i32, ptr @zeroes, i32 -1) }
; CHECK-DAG: c"\01\00\00\00", i32 ptrtoint (ptr @pick to i32), [8 x i8] c"\00\00\00\00\00\00\F8?"
; CHECK-DAG: i32 add (i32 ptrtoint (ptr @zeroes to i32), i32 -4)
; CHECK-DAG: @zeroes = internal global [400 x i8] zeroinitializer, align 4

declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
declare ptr @llvm.stacksave.p0()
declare i64 @llvm.nacl.atomic.rmw.i64(i32, ptr, i64, i32)

define float @pick(<4 x float> %vector, float %x) {
  ; CHECK-DAG: fadd float %a1, 0xFFF0000020000000
  %signalling = fadd float %x, 0xFFF0000020000000
  %changed = insertelement <4 x float> %vector, float %signalling, i64 3
  %mask = fcmp olt <4 x float> %vector, %changed
  %chosen = select <4 x i1> %mask, <4 x float> %changed, <4 x float> poison
  %lane = extractelement <4 x float> %chosen, i32 0
  ret float %lane
}

define void @_start(ptr %info) {
entry:
  ; CHECK-DAG: alloca i8, i32 24, align 8
  %buffer = alloca [3 x i64]
  %stack = call ptr @llvm.stacksave.p0()
  call void @llvm.memset.p0.i32(ptr %buffer, i8 -1, i32 24, i1 false)
  br label %loop
last:
  store i16 %narrow, ptr @zeroes
  ; CHECK-DAG: = inttoptr i32 ptrtoint (ptr @pick to i32) to ptr
  call void @pick(i32 1)
  ret void
loop:
  %i = phi i64 [ -9223372036854775808, %entry ], [ %next, %loop ], [ %next, %loop ]
  %old = call i64 @llvm.nacl.atomic.rmw.i64(i32 1, ptr %buffer, i64 %i, i32 6)
  %next = add nsw i64 %old, 1
  %narrow = trunc i64 %next to i16
  switch i16 %narrow, label %loop [ i16 -1, label %loop  i16 7, label %test ]
test:
  %x = load float, ptr %info
  %y = tail call float @pick(<4 x float> undef, float %x)
  %same = icmp eq ptr %stack, null
  br i1 %same, label %last, label %never
never:
  unreachable
}
