; Addresses are 32 bits and wrap, however the translator folds a constant into an access.

; Stores through base + offset, and loads from the address that this must come to.
; CASE (0x10000000, 0x10000000, 0) gives 0x12345678
; CASE (0x10000010, 0x0ffffff0, 0x20) gives 0x12345678
; CASE (0x1000fff0, 0x10010010, -0x20) gives 0x12345678
; CASE (0x10000000, 0x10007fff, -0x7fff) gives 0x12345678
; CASE (0x10000000, 0x0fff8001, 0x7fff) gives 0x12345678
; CASE (0x10000000, 0xf0000000, 0x20000000) gives 0x12345678
; CASE (0x10000000, -8, 0x10000008) gives 0x12345678
; CASE (0x10000000, 0x90000000, 0x80000000) gives 0x12345678
; CASE (0xfffefffc, 0xfffe8000, 0x7ffc) gives 0x12345678
; CASE (0xfffefffc, 0xffff0000, -4) gives 0x12345678
; CASE (0xfffefffc, 0, -0x10004) gives 0x12345678
; CASE (0xfffe0000, 0x7fffffff, 0x7ffe0001) gives 0x12345678
; WIDE CASE (0x80000000, 0x7ffffffc, 4) gives 0x12345678
; WIDE CASE (0x80000000, 0, 0x80000000) gives 0x12345678
; WIDE CASE (0x7ffffffc, 0x80000000, -4) gives 0x12345678
; WIDE CASE (0x80007000, 0x80000000, 0x7000) gives 0x12345678
; NARROW CASE (0x10000000, 0x50000000, 0) gives 0x12345678
; NARROW CASE (0x10000000, 0x3ffffff0, 0x10000010) gives 0x12345678
; NARROW CASE (0x3ffefffc, 0x40000000, -0x10004) gives 0x12345678
define internal i32 @store_at_sum(i32 %address, i32 %base, i32 %offset) {
  %page = and i32 %address, -65536
  call void @map_page(i32 %page)
  %sum = add i32 %base, %offset
  %place = inttoptr i32 %sum to ptr
  store i32 u0x12345678, ptr %place
  %pointer = inttoptr i32 %address to ptr
  %value = call i32 @word(ptr %pointer, i32 0)
  ret i32 %value
}

; Small offsets that add up to more than the unmapped pages at the two ends.
; CASE (0xfffefff0, 0x7000, -0x5c04) gives 7
; CASE (0x10000000, 0x0ffe0004, 0x7fff) gives 7
define internal i32 @store_at_long_sum(i32 %address, i32 %base, i32 %step) {
  %page = and i32 %address, -65536
  call void @map_page(i32 %page)
  %one = add i32 %base, %step
  %two = add i32 %one, %step
  %three = add i32 %two, %step
  %four = add i32 %three, %step
  %place = inttoptr i32 %four to ptr
  store i32 7, ptr %place
  %pointer = inttoptr i32 %address to ptr
  %value = call i32 @word(ptr %pointer, i32 0)
  ret i32 %value
}

; CASE (0, 0) traps invalid memory access
; CASE (0xfff0, 0xc) traps invalid memory access
; CASE (8, -16) traps invalid memory access
; CASE (-8, 16) traps invalid memory access
; CASE (-1, 0) traps invalid memory access
; CASE (0x7ffffffc, 0) traps invalid memory access
; With 32 bits, the sandbox's own code and x86-32's image are at these two addresses.
; CASE (0x50000000, 0) traps invalid memory access
; CASE (0x3ffffff0, 0x20000010) traps invalid memory access
; CASE (0x3ffffffc, 0x1e000) traps invalid memory access
; CASE (0x40000000, -0x1000) traps invalid memory access
define internal i64 @load_at_sum(i32 %base, i32 %offset) {
  %sum = add i32 %base, %offset
  %place = inttoptr i32 %sum to ptr
  %value = load i64, ptr %place
  ret i64 %value
}

; CASE (0xfffefff0) gives 0
; CASE (0xfffefff1) traps invalid memory access
; CASE (0) traps invalid memory access
; CASE (0x3fffffff) traps invalid memory access
; CASE (-1) traps invalid memory access
define internal i32 @store_vector_near_top(i32 %address) {
  call void @map_page(i32 u0xfffe0000)
  %place = inttoptr i32 %address to ptr
  store <4 x i32> undef, ptr %place
  ret i32 0
}

; A function's address is not memory.
; CASE () traps invalid memory access
define internal i32 @load_from_function() {
  %value = load i32, ptr @load_from_function
  ret i32 %value
}

; Adds up the numbers that it has stored in the words of a range.
; CASE (0x1000fe00, 200) gives 19900
; WIDE CASE (0x7ffffe00, 300) gives 44850
; WIDE CASE (0x7ffffff2, 67) gives 2211
define internal i32 @loop_across_pages(i32 %start, i32 %count) {
entry:
  %page = and i32 %start, -65536
  %next_page = add i32 %page, 65536
  call void @map_page(i32 %page)
  call void @map_page(i32 %next_page)
  br label %fill
fill:
  %index = phi i32 [0, %entry], [%next, %fill]
  %offset = shl i32 %index, 2
  %address = add i32 %start, %offset
  %place = inttoptr i32 %address to ptr
  store i32 %index, ptr %place
  %next = add i32 %index, 1
  %more = icmp slt i32 %next, %count
  br i1 %more, label %fill, label %add
add:
  %cursor = phi i32 [%address, %fill], [%before, %add]
  %sum = phi i32 [0, %fill], [%total, %add]
  %source = inttoptr i32 %cursor to ptr
  %value = load i32, ptr %source
  %total = add i32 %sum, %value
  %before = add i32 %cursor, -4
  %is_first = icmp eq i32 %cursor, %start
  br i1 %is_first, label %end, label %add
end:
  ret i32 %total
}

; LLVM makes this loop a memset.
; CASE (0xfffeff00, 0x100) gives 0
; CASE (0xfffeff00, 0x100000) traps invalid memory access
define internal i32 @clear_in_loop(i32 %start, i32 %count) {
entry:
  call void @map_page(i32 u0xfffe0000)
  br label %loop
loop:
  %index = phi i32 [0, %entry], [%next, %loop]
  %address = add i32 %start, %index
  %place = inttoptr i32 %address to ptr
  store i8 0, ptr %place
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret i32 0
}

@bytes = internal global [1024 x i8] zeroinitializer

; Gives the eight bytes from offset 4, which start as 4, 5, ... 11.
; CASE (1, 0, 8) gives 0x0b0a090706050403
; CASE (0, 1, 8) gives 0x0b0a090808070605
; CASE (3, 0, 32) gives 0x0807060504030201
; CASE (0, 3, 32) gives 0x0e0d0c0b0a090807
; CASE (1, 0, 1000) gives 0x0a09080706050403
; CASE (4, 4, 7) gives 0x0b0a090807060504
; CASE (5, 0, 0) gives 0x0b0a090807060504
define internal i64 @copy_with_overlap(i32 %to, i32 %from, i32 %length) {
  store i64 u0x0706050403020100, ptr @bytes
  store i64 u0x0f0e0d0c0b0a0908, ptr getelementptr (i8, ptr @bytes, i32 8)
  %to_address = add i32 ptrtoint (ptr @bytes to i32), %to
  %from_address = add i32 ptrtoint (ptr @bytes to i32), %from
  %destination = inttoptr i32 %to_address to ptr
  %source = inttoptr i32 %from_address to ptr
  call void @llvm.memcpy.p0.p0.i32(ptr %destination, ptr %source, i32 %length, i1 0)
  %result = load i64, ptr getelementptr (i8, ptr @bytes, i32 4)
  ret i64 %result
}

; CASE (0, 0, 0) gives 0
; CASE (-1, -1, 0) gives 0
; CASE (0xfffe0000, 0xfffe8000, 0x8000) gives 0
; CASE (0xfffe0000, 0, 4) traps invalid memory access
; CASE (0xfffe8000, 0xfffe0000, 0x8001) traps invalid memory access
; CASE (0xfffe0000, 0xfffe0010, -1) traps invalid memory access
; A copy upwards starts from its end, which for these is in the sandbox's own memory with 32 bits.
; CASE (0xfffe0010, 0xfffe0000, 0x10020000) traps invalid memory access
; CASE (0xfffe0010, 0xfffe0000, 0x20020000) traps invalid memory access
define internal i32 @move_range(i32 %to, i32 %from, i32 %length) {
  call void @map_page(i32 u0xfffe0000)
  %destination = inttoptr i32 %to to ptr
  %source = inttoptr i32 %from to ptr
  call void @llvm.memmove.p0.p0.i32(ptr %destination, ptr %source, i32 %length, i1 0)
  ret i32 0
}

; Gives the last eight bytes that a guest can map.
; CASE (0xfffefff9, 0x1ab, 5) gives 0x0000ababababab00
; CASE (0xfffe0000, 0xff, 0xffff) gives 0x00ffffffffffffff
; CASE (0, 1, 0) gives 0
; CASE (0xfffeffff, 1, 2) traps invalid memory access
; CASE (0xfffe0000, 1, -1) traps invalid memory access
define internal i64 @set_range(i32 %to, i32 %value, i32 %length) {
  call void @map_page(i32 u0xfffe0000)
  %destination = inttoptr i32 %to to ptr
  %byte = trunc i32 %value to i8
  call void @llvm.memset.p0.i32(ptr %destination, i8 %byte, i32 %length, i1 0)
  %result = load i64, ptr inttoptr (i32 u0xfffefff8 to ptr)
  ret i64 %result
}

@fixed = internal constant i32 1

; LLVM is never told that memory is constant.
; CASE (5) gives 5
define internal i32 @store_to_constant(i32 %value) {
  store i32 %value, ptr @fixed
  %result = load i32, ptr @fixed
  ret i32 %result
}

@first = internal global i32 0
@second = internal global i32 0

; A pointer that is made from one global may reach another.
; CASE (9) gives 9
define internal i32 @store_through_other_global(i32 %value) {
  %distance = sub i32 ptrtoint (ptr @second to i32), ptrtoint (ptr @first to i32)
  %hidden = call i32 @identity.i32(i32 %distance)
  %address = add i32 ptrtoint (ptr @first to i32), %hidden
  %place = inttoptr i32 %address to ptr
  store i32 1, ptr @second
  store i32 %value, ptr %place
  %result = load i32, ptr @second
  ret i32 %result
}

@aligned = internal global i8 1, align 4096
@relocated = internal global <{ i8, ptr }> <{ i8 1, ptr getelementptr (i8, ptr @aligned, i32 -3) }>

; CASE () gives 4093
define internal i32 @relocation_and_alignment() {
  %address = load i32, ptr getelementptr (i8, ptr @relocated, i32 1)
  %result = urem i32 %address, 4096
  ret i32 %result
}
