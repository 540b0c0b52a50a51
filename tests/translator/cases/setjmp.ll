@jump = internal global [1024 x i8] zeroinitializer, align 8
@other = internal global [1024 x i8] zeroinitializer, align 8

; It overwrites the guest stack below its caller's frame first.
define internal void @throw(ptr %buffer, i32 %value) {
  %litter = alloca i8, i32 256
  call void @llvm.memset.p0.i32(ptr %litter, i8 -1, i32 256, i1 0)
  call void @llvm.nacl.longjmp(ptr %buffer, i32 %value)
  unreachable
}

define internal void @throw_if_first(i32 %returned, ptr %buffer, i32 %value) {
  %is_first = icmp eq i32 %returned, 0
  br i1 %is_first, label %first, label %later
first:
  call void @throw(ptr %buffer, i32 %value)
  unreachable
later:
  ret void
}

; CASE (42) gives 42
; CASE (-1) gives -1
; CASE (0) gives 1
define internal i32 @returned_value(i32 %value) {
  %returned = call i32 @llvm.nacl.setjmp(ptr @jump)
  call void @throw_if_first(i32 %returned, ptr @jump, i32 %value)
  ret i32 %returned
}

; CASE (0x100000000, 0x1ff) gives 0x5000003fe
define internal i64 @live_values(i64 %wide, i32 %narrow) {
  %triple = mul i64 %wide, 3
  %real = uitofp i64 %wide to double
  %byte = trunc i32 %narrow to i8
  %flag = icmp ne i32 %narrow, 0
  %vector = insertelement <4 x i32> undef, i32 %narrow, i32 3
  %mask = icmp ne <4 x i32> %vector, undef
  %returned = call i32 @llvm.nacl.setjmp(ptr @jump)
  call void @throw_if_first(i32 %returned, ptr @jump, i32 1)
  %chosen = select <4 x i1> %mask, <4 x i32> %vector, <4 x i32> undef
  %lane = extractelement <4 x i32> %chosen, i32 3
  %unsigned = zext i8 %byte to i32
  %bonus = select i1 %flag, i32 256, i32 0
  %some = add i32 %lane, %unsigned
  %small = add i32 %some, %bonus
  %low = zext i32 %small to i64
  %whole = fptoui double %real to i64
  %four = add i64 %triple, %whole
  %five = add i64 %four, %wide
  %sum = add i64 %five, %low
  ret i64 %sum
}

; An alloca keeps what was stored after the setjmp, even through an address made before it.
; CASE (5) gives 6
define internal i32 @memory_is_current(i32 %start) {
  %variable = alloca i32
  %array = alloca [2 x i32]
  %base = ptrtoint ptr %array to i32
  %address = add i32 %base, 4
  %element = inttoptr i32 %address to ptr
  store i32 0, ptr %variable
  store i32 0, ptr %element
  %returned = call i32 @llvm.nacl.setjmp(ptr @jump)
  %first = load i32, ptr %variable
  %second = load i32, ptr %element
  store i32 %start, ptr %variable
  store i32 1, ptr %element
  call void @throw_if_first(i32 %returned, ptr @jump, i32 1)
  %sum = add i32 %first, %second
  ret i32 %sum
}

; CASE (1000) gives 500500
define internal i32 @setjmp_in_loop(i32 %count) {
entry:
  br label %loop
loop:
  %index = phi i32 [1, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%total, %loop]
  %returned = call i32 @llvm.nacl.setjmp(ptr @jump)
  call void @throw_if_first(i32 %returned, ptr @jump, i32 %index)
  %total = add i32 %sum, %returned
  %next = add i32 %index, 1
  %more = icmp ule i32 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret i32 %total
}

; Neither stack may grow with each jump.
; CASE (100000) gives 100000
define internal i32 @many_jumps(i32 %count) {
  %returned = call i32 @llvm.nacl.setjmp(ptr @jump)
  %more = icmp ult i32 %returned, %count
  br i1 %more, label %again, label %end
again:
  %next = add i32 %returned, 1
  %buffer = alloca i8, i32 %count
  call void @throw(ptr @jump, i32 %next)
  unreachable
end:
  ret i32 %returned
}

; Jumps to the second site, then to the first, and then to the second again.
; CASE (100) gives 0x20067
define internal i32 @two_sites(i32 %start) {
  %before = add i32 %start, 1
  %first = call i32 @llvm.nacl.setjmp(ptr @jump)
  %between = add i32 %before, %first
  %second = call i32 @llvm.nacl.setjmp(ptr @other)
  call void @throw_if_first(i32 %second, ptr @other, i32 2)
  call void @throw_if_first(i32 %first, ptr @jump, i32 2)
  %high = shl i32 %second, 16
  %sum = add i32 %high, %between
  ret i32 %sum
}

; A buffer that was filled in an earlier pass of a loop keeps that pass's values.
; CASE (3) gives 1
define internal i32 @earlier_pass(i32 %count) {
entry:
  br label %loop
loop:
  %index = phi i32 [1, %entry], [%next, %latch]
  %is_first = icmp eq i32 %index, 1
  br i1 %is_first, label %outer, label %inner
outer:
  %returned = call i32 @llvm.nacl.setjmp(ptr @jump)
  %is_back = icmp ne i32 %returned, 0
  br i1 %is_back, label %end, label %inner
inner:
  call i32 @llvm.nacl.setjmp(ptr @other)
  br label %latch
latch:
  %next = add i32 %index, 1
  %more = icmp ule i32 %next, %count
  br i1 %more, label %loop, label %leave
leave:
  call void @throw(ptr @jump, i32 1)
  unreachable
end:
  ret i32 %index
}

; What was allocated before the setjmp stays, and what came after it is freed.
; CASE (100) gives 77
define internal i32 @dynamic_allocas(i32 %size) {
entry:
  br label %later
later:
  %kept = alloca i8, i32 %size
  store i32 77, ptr %kept
  %before = call ptr @llvm.stacksave.p0()
  %returned = call i32 @llvm.nacl.setjmp(ptr @jump)
  %after = call ptr @llvm.stacksave.p0()
  %freed = alloca i8, i32 %size
  call void @throw_if_first(i32 %returned, ptr @jump, i32 1)
  %value = load i32, ptr %kept
  %is_same = icmp eq ptr %before, %after
  %result = select i1 %is_same, i32 %value, i32 0
  ret i32 %result
}

; Each call has its own buffer, and the deepest jumps over all the others. Gives the depth that
; caught it.
define internal i32 @nest(ptr %target, i32 %depth, i32 %catcher) {
  %own = alloca i8, i32 1024, align 8
  %returned = call i32 @llvm.nacl.setjmp(ptr %own)
  %is_back = icmp ne i32 %returned, 0
  br i1 %is_back, label %caught, label %first
caught:
  ret i32 %depth
first:
  %is_catcher = icmp eq i32 %depth, %catcher
  %buffer = select i1 %is_catcher, ptr %own, ptr %target
  call void @throw_if_first(i32 %depth, ptr %buffer, i32 1)
  %next = sub i32 %depth, 1
  %result = call i32 @nest(ptr %buffer, i32 %next, i32 %catcher, i32 0)
  ret i32 %result
}

; CASE (50) gives 50
; CASE (7) gives 7
; CASE (0) gives 0
define internal i32 @recursion(i32 %catcher) {
  %result = call i32 @nest(ptr null, i32 50, i32 %catcher)
  ret i32 %result
}

; CASE (1) gives 3
define internal i32 @copied_buffer(i32 %offset) {
  %returned = call i32 @llvm.nacl.setjmp(ptr @jump)
  %copy = call ptr @at(ptr @other, i32 %offset)
  call void @llvm.memcpy.p0.p0.i32(ptr %copy, ptr @jump, i32 1000, i1 0)
  call void @throw_if_first(i32 %returned, ptr %copy, i32 3)
  ret i32 %returned
}

; Changes a word of the buffer: the token's halves, or the site. Site 2 has not been passed.
; CASE (0, 0) gives 1
; CASE (0, 0x4000) traps invalid longjmp in throw
; CASE (4, 1) traps invalid longjmp in throw
; CASE (8, -1) traps invalid longjmp in throw
; CASE (8, 1) traps invalid longjmp
; CASE (8, 0x10000) traps invalid longjmp
define internal i32 @forge(i32 %offset, i32 %change) {
  %returned = call i32 @llvm.nacl.setjmp(ptr @jump)
  %field = call ptr @at(ptr @jump, i32 %offset)
  %old = load i32, ptr %field
  %new = add i32 %old, %change
  store i32 %new, ptr %field
  call void @throw_if_first(i32 %returned, ptr @jump, i32 1)
  call i32 @llvm.nacl.setjmp(ptr @other)
  ret i32 %returned
}

; CASE () traps invalid longjmp in throw
define internal i32 @never_set() {
  call i32 @llvm.nacl.setjmp(ptr @other)
  call void @throw(ptr @jump, i32 1)
  ret i32 0
}

; CASE (0) traps invalid longjmp
; CASE (-4) traps invalid longjmp
define internal i32 @longjmp_to(i32 %address) {
  %buffer = inttoptr i32 %address to ptr
  call void @llvm.nacl.longjmp(ptr %buffer, i32 1)
  ret i32 0
}

; CASE (0) traps invalid memory access
define internal i32 @setjmp_to(i32 %address) {
  %buffer = inttoptr i32 %address to ptr
  %returned = call i32 @llvm.nacl.setjmp(ptr %buffer)
  ret i32 %returned
}

define internal void @set_or_jump(ptr %buffer, i32 %stays) {
  call i32 @llvm.nacl.setjmp(ptr %buffer)
  call void @throw_if_first(i32 %stays, ptr @jump, i32 1)
  ret void
}

; The second call's frame is where the dead one was.
; CASE () traps invalid longjmp in throw
define internal i32 @returned_frame() {
  call void @set_or_jump(ptr @jump, i32 1)
  call void @set_or_jump(ptr @other, i32 0)
  ret i32 0
}

; CASE () traps invalid longjmp in throw, called from skipped_frame
define internal i32 @skipped_frame() {
  %returned = call i32 @llvm.nacl.setjmp(ptr @jump)
  %is_first = icmp eq i32 %returned, 0
  br i1 %is_first, label %first, label %later
first:
  call void @set_or_jump(ptr @other, i32 0)
  ret i32 0
later:
  call void @throw(ptr @other, i32 1)
  ret i32 0
}

@threads = internal constant [20 x i8] c"nacl-irt-thread-0.1\00"
@thread_stack = internal global [65536 x i8] zeroinitializer

define internal void @intruder() {
  call i32 @llvm.nacl.setjmp(ptr @other)
  call void @throw(ptr @jump, i32 1)
  ret void
}

; CASE () traps invalid longjmp in throw, called from intruder
define internal i32 @other_thread() {
  %create = call ptr @irt(ptr @threads, i32 0)
  %returned = call i32 @llvm.nacl.setjmp(ptr @jump)
  %is_first = icmp eq i32 %returned, 0
  br i1 %is_first, label %start, label %end
start:
  call i32 %create(ptr @intruder, ptr getelementptr (i8, ptr @thread_stack, i32 65536), ptr @scratch)
  br label %wait
wait:
  br label %wait
end:
  ret i32 0
}

; CASE () traps stack overflow
define internal i32 @runaway() {
  call i32 @llvm.nacl.setjmp(ptr @jump)
  %result = call i32 @runaway()
  ret i32 %result
}

; The entry block runs again from the setjmp, and so does the alloca.
; CASE (9) gives 9
define internal i32 @alloca_after_setjmp(i32 %value) {
  %returned = call i32 @llvm.nacl.setjmp(ptr @jump)
  %place = alloca i8, i32 4
  store i32 %returned, ptr %place
  call void @throw_if_first(i32 %returned, ptr @jump, i32 %value)
  %result = load i32, ptr %place
  ret i32 %result
}
