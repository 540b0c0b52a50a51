; Allocas, and the two stacks.

define internal i32 @stack_pointer() {
  %pointer = call ptr @llvm.stacksave.p0()
  %address = ptrtoint ptr %pointer to i32
  ret i32 %address
}

define internal i32 @remainder(ptr %pointer, i32 %divisor) {
  %address = ptrtoint ptr %pointer to i32
  %result = urem i32 %address, %divisor
  ret i32 %result
}

; Gives the bits of the addresses that should be zero.
; CASE (0) gives 0
; CASE (1) gives 0
; CASE (4097) gives 0
define internal i32 @alignment(i32 %size) {
  %byte = alloca i8, i32 1, align 1
  %plain = alloca i8, i32 %size, align 8
  %page = alloca i8, i32 %size, align 4096
  %odd = alloca i8, i32 3, align 1
  %line = alloca i8, i32 5, align 64
  %plain_bits = call i32 @remainder(ptr %plain, i32 8)
  %page_bits = call i32 @remainder(ptr %page, i32 4096)
  %line_bits = call i32 @remainder(ptr %line, i32 64)
  %some = or i32 %plain_bits, %page_bits
  %all = or i32 %some, %line_bits
  ret i32 %all
}

; Fills its allocas with different bytes, and lets a callee with a frame run.
; CASE (1) gives 0x010203
; CASE (17) gives 0x010203
; CASE (100000) gives 0x010203
define internal i32 @no_overlap(i32 %size) {
  %first = alloca i8, i32 7, align 1
  %second = alloca i8, i32 %size, align 1
  %third = alloca i8, i32 %size, align 32
  call void @llvm.memset.p0.i32(ptr %first, i8 1, i32 7, i1 0)
  call void @llvm.memset.p0.i32(ptr %second, i8 2, i32 %size, i1 0)
  call void @llvm.memset.p0.i32(ptr %third, i8 3, i32 %size, i1 0)
  call i32 @fill(i32 64)
  store i32 0, ptr @scratch
  call void @llvm.memcpy.p0.p0.i32(ptr @scratch, ptr %third, i32 1, i1 0)
  call void @llvm.memcpy.p0.p0.i32(ptr getelementptr (i8, ptr @scratch, i32 1), ptr %second, i32 1, i1 0)
  call void @llvm.memcpy.p0.p0.i32(ptr getelementptr (i8, ptr @scratch, i32 2), ptr %first, i32 1, i1 0)
  %result = load i32, ptr @scratch
  ret i32 %result
}

; CASE (0) gives 0
; CASE (0xf00000) gives 0
; CASE (0x1000000) traps stack overflow
; CASE (0x80000000) traps stack overflow
; CASE (-16) traps stack overflow
; CASE (-1) traps stack overflow
define internal i32 @fill(i32 %size) {
  %buffer = alloca i8, i32 %size
  call void @llvm.memset.p0.i32(ptr %buffer, i8 -1, i32 %size, i1 0)
  ret i32 0
}

; The sizes add up to 2^32.
; CASE (0x80000000) traps stack overflow
define internal i32 @two_halves(i32 %size) {
  %first = alloca i8, i32 %size
  %second = alloca i8, i32 %size
  %result = call i32 @identity.i32(ptr %first, ptr %second)
  ret i32 %result
}

; CASE () traps stack overflow
define internal i32 @huge_alignment() {
  %buffer = alloca i8, i32 1, align 536870912
  %address = ptrtoint ptr %buffer to i32
  ret i32 %address
}

; CASE (1000) gives 0
define internal i32 @return_frees(i32 %size) {
  %before = call i32 @stack_pointer()
  call i32 @no_overlap(i32 %size)
  %after = call i32 @stack_pointer()
  %result = sub i32 %before, %after
  ret i32 %result
}

; Gives how far the stack has grown. Each pass takes 64 KiB.
; CASE (1, 10000) gives 0
; CASE (0, 10) gives 0xa0000
; CASE (0, 10000) traps stack overflow
define internal i32 @alloca_in_loop(i32 %restores, i32 %count) {
entry:
  %before = call i32 @stack_pointer()
  br label %loop
loop:
  %index = phi i32 [0, %entry], [%next, %latch]
  %saved = call ptr @llvm.stacksave.p0()
  %buffer = alloca i8, i32 65536
  %must_restore = icmp ne i32 %restores, 0
  br i1 %must_restore, label %restore, label %latch
restore:
  call void @llvm.stackrestore.p0(ptr %saved)
  br label %latch
latch:
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %end
end:
  %after = call i32 @stack_pointer()
  %result = sub i32 %before, %after
  ret i32 %result
}

; CASE (0) traps stack overflow
; CASE (0xffffffff) traps invalid memory access
define internal i32 @restore_to(i32 %address) {
  %pointer = inttoptr i32 %address to ptr
  call void @llvm.stackrestore.p0(ptr %pointer)
  %size = call i32 @identity.i32(i32 4)
  %buffer = alloca i8, i32 %size
  store i32 1, ptr %buffer
  ret i32 0
}

; An alloca that is only loaded and stored may live in a register, unless the types differ.
; CASE (0x1122334455667788) gives 0x11223344556677ff
define internal i64 @variables(i64 %value) {
  %plain = alloca i64
  %punned = alloca i64
  store i64 %value, ptr %plain
  %copy = load i64, ptr %plain
  store i64 %copy, ptr %punned
  store i8 -1, ptr %punned
  %result = load i64, ptr %punned
  ret i64 %result
}

; CASE (6) gives 6
define internal i32 @variable_holds_own_address(i32 %value) {
  %variable = alloca i32
  store ptr %variable, ptr %variable
  %pointer = load ptr, ptr %variable
  store i32 %value, ptr %pointer
  %result = load i32, ptr %variable
  ret i32 %result
}

; CASE (100000) gives 100000
; CASE (-1) traps stack overflow in recurse
define internal i32 @recurse(i32 %depth) {
  %is_last = icmp eq i32 %depth, 0
  br i1 %is_last, label %last, label %deeper
last:
  ret i32 0
deeper:
  %next = sub i32 %depth, 1
  %below = call i32 @recurse(i32 %next)
  %result = add i32 %below, 1
  ret i32 %result
}

; CASE () traps stack overflow
define internal i32 @recurse_with_frame() {
  %buffer = alloca i8, i32 4000
  store ptr %buffer, ptr @scratch
  %below = call i32 @recurse_with_frame()
  ret i32 %below
}
