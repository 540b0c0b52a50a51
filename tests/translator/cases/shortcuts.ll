; The optimiser's own shortcuts must not change what code computes.

define internal i32 @thousand_more(i32 %value) {
  %sum = add i32 %value, 1000
  ret i32 %sum
}

; A switch on a few bits has no test of its range. Several of its edges lead to phis.
; CASE (4) gives 8
; CASE (0x21) gives 1033
; CASE (2) gives 52
; CASE (7) gives 67
; CASE (3) gives 7
; CASE (13) gives 1013
; CASE (14) gives 7
; CASE (-1) gives 7
define internal i32 @switch_on_bits(i32 %word) {
entry:
  %opcode = and i32 %word, 31
  switch i32 %opcode, label %join [
    i32 0, label %case0
    i32 1, label %case1
    i32 2, label %case2
    i32 3, label %join
    i32 4, label %case0
    i32 5, label %case1
    i32 6, label %case2
    i32 7, label %case3
    i32 8, label %case0
    i32 9, label %join
    i32 10, label %case2
    i32 11, label %case3
    i32 12, label %case0
    i32 13, label %case1
  ]
case0:
  %doubled = shl i32 %word, 1
  br label %join
case1:
  %mapped = call i32 @thousand_more(i32 %word)
  br label %join
case2:
  br label %case3
case3:
  %start = phi i32 [ 50, %case2 ], [ 60, %entry ], [ 60, %entry ]
  %sum = add i32 %start, %word
  br label %join
join:
  %result = phi i32 [ 7, %entry ], [ 7, %entry ], [ 7, %entry ], [ %doubled, %case0 ], [ %mapped, %case1 ], [ %sum, %case3 ]
  ret i32 %result
}

; One on a whole word keeps it.
; CASE (4) gives 8
; CASE (14) gives 7
; CASE (0x104) gives 7
; CASE (-1) gives 7
define internal i32 @switch_on_word(i32 %word) {
entry:
  %opcode = add i32 %word, 0
  switch i32 %opcode, label %join [
    i32 0, label %case0
    i32 1, label %case1
    i32 2, label %case2
    i32 3, label %join
    i32 4, label %case0
    i32 5, label %case1
    i32 6, label %case2
    i32 7, label %case3
    i32 8, label %case0
    i32 9, label %join
    i32 10, label %case2
    i32 11, label %case3
    i32 12, label %case0
    i32 13, label %case1
  ]
case0:
  %doubled = shl i32 %word, 1
  br label %join
case1:
  %mapped = call i32 @thousand_more(i32 %word)
  br label %join
case2:
  br label %case3
case3:
  %start = phi i32 [ 50, %case2 ], [ 60, %entry ], [ 60, %entry ]
  %sum = add i32 %start, %word
  br label %join
join:
  %result = phi i32 [ 7, %entry ], [ 7, %entry ], [ 7, %entry ], [ %doubled, %case0 ], [ %mapped, %case1 ], [ %sum, %case3 ]
  ret i32 %result
}

define internal i32 @is_odd(i32 %value) {
  %bit = and i32 %value, 1
  ret i32 %bit
}

; It is quick for a small even value. For an odd one it divides, and for a large one it loops.
define internal i32 @wrapper(i32 %value, i32 %divisor) {
entry:
  %small = icmp ult i32 %value, 100
  br i1 %small, label %test, label %halve
halve:
  %large = phi i32 [ %value, %entry ], [ %half, %halve ]
  %half = lshr i32 %large, 1
  %again = icmp uge i32 %half, 100
  br i1 %again, label %halve, label %test
test:
  %reduced = phi i32 [ %value, %entry ], [ %half, %halve ]
  %bit = call i32 @is_odd(i32 %reduced)
  %odd = icmp ne i32 %bit, 0
  br i1 %odd, label %divide, label %end
divide:
  %quotient = udiv i32 %reduced, %divisor
  br label %end
end:
  %result = phi i32 [ %reduced, %test ], [ %quotient, %divide ]
  ret i32 %result
}

; Adds up the wrapper's results for three values.
; CASE (10, 2) gives 27
; CASE (99, 1) gives 199
; CASE (400, 0) gives 150
; CASE (10, 0) traps division by zero in wrapper, called from wrapper_in_loop
define internal i32 @wrapper_in_loop(i32 %first, i32 %divisor) {
entry:
  %end = add i32 %first, 3
  br label %loop
loop:
  %value = phi i32 [ %first, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %result = call i32 @wrapper(i32 %value, i32 %divisor)
  %sum = add i32 %total, %result
  %next = add i32 %value, 1
  %again = icmp ne i32 %next, %end
  br i1 %again, label %loop, label %done
done:
  ret i32 %sum
}

; Stores to words[index] and words[index - 2], and adds the words at `address` and before it.
; CASE (0x10000008, 0x10000000, 2) gives 0x33
; CASE (0x10000008, 0x10000010, -2) gives 0x33
; CASE (0x10000008, 0xf0000000, 0x48000002) gives 0x33
; CASE (0x10000008, 4, 0x04000001) gives 0x33
; CASE (0x10000008, 0x10000000, 1) traps invalid memory access
define internal i32 @neighbours(i32 %address, i32 %words, i32 %index) {
  %page = and i32 %address, -65536
  call void @map_page(i32 %page)
  %scaled = shl i32 %index, 2
  %later = add i32 %words, %scaled
  %later_place = inttoptr i32 %later to ptr
  store i32 u0x11, ptr %later_place
  %less = add i32 %index, -2
  %scaled_less = mul i32 %less, 4
  %earlier = add i32 %scaled_less, %words
  %earlier_place = inttoptr i32 %earlier to ptr
  store i32 u0x22, ptr %earlier_place
  %pointer = inttoptr i32 %address to ptr
  %second = call i32 @word(ptr %pointer, i32 0)
  %first = call i32 @word(ptr %pointer, i32 -2)
  %sum = add i32 %first, %second
  ret i32 %sum
}

; Only the first pair of shifts is a rotation.
; CASE (0x80000001) gives 0x34
define internal i32 @rotations(i32 %value) {
  %up = shl i32 %value, 4
  %down = lshr i32 %value, 28
  %rotated = or i32 %down, %up
  %short = lshr i32 %value, 29
  %mixed = or i32 %up, %short
  %sum = add i32 %rotated, %mixed
  %result = add i32 %sum, 8
  ret i32 %result
}
