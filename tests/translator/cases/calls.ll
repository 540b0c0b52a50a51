; Indirect calls, and the traps that end a chain of calls.

define internal i32 @digits(i32 %hundreds, i32 %tens, i32 %ones) {
  %first = mul i32 %hundreds, 100
  %second = mul i32 %tens, 10
  %both = add i32 %first, %second
  %sum = add i32 %both, %ones
  ret i32 %sum
}

define internal void @nothing() {
  ret void
}

; CASE (0) gives 123
; CASE (1) traps invalid indirect call
; CASE (4) traps invalid indirect call
; CASE (0x100000) traps invalid indirect call
; CASE (0x80000000) traps invalid indirect call
define internal i32 @call_near_function(i32 %offset) {
  %address = add i32 ptrtoint (ptr @digits to i32), %offset
  %callee = inttoptr i32 %address to ptr
  %result = call i32 %callee(i32 1, i32 2, i32 3)
  ret i32 %result
}

; CASE (0) traps invalid indirect call
; CASE (-8) traps invalid indirect call
; CASE (0x1fff8) traps invalid indirect call
define internal i32 @call_address(i32 %address) {
  %callee = inttoptr i32 %address to ptr
  %result = call i32 %callee()
  ret i32 %result
}

; CASE () traps invalid indirect call
define internal i32 @call_data() {
  %result = call i32 @scratch()
  ret i32 %result
}

; CASE (4, 5) gives 450
define internal i32 @too_few_arguments(i32 %a, i32 %b) {
  call i32 @digits(i32 9, i32 9, i32 9)
  %result = call i32 @digits(i32 %a, i32 %b)
  ret i32 %result
}

; CASE (4, 5) gives 456
define internal i32 @too_many_arguments(i32 %a, i32 %b) {
  %result = call i32 @digits(i32 %a, i32 %b, i32 6, double 7.0, i64 8, <4 x i32> undef, i32 9)
  ret i32 %result
}

; CASE (-1) gives 0
define internal i64 @missing_result(i64 %a) {
  call i64 @identity.i64(i64 %a)
  %result = call i64 @nothing(i64 %a)
  ret i64 %result
}

; CASE (3) gives 3
define internal i32 @unwanted_result(i32 %a) {
  call void @identity.f64(double 1.0)
  ret i32 %a
}

; A value of another type is cut, or filled out with zeroes, and never converted.
; CASE (0x1122334487654321) gives 0x87654321
define internal i64 @wide_through_narrow(i64 %a) {
  %result = call i64 @identity.i32(i64 %a)
  ret i64 %result
}

; CASE (-1) gives 0xffffffff
define internal i64 @narrow_through_wide(i32 %a) {
  %result = call i64 @identity.i64(i32 %a)
  ret i64 %result
}

; CASE (0x3ff0000000000001) gives 0x3ff0000000000001
define internal i64 @integer_through_double(i64 %a) {
  %result = call i64 @identity.f64(i64 %a)
  ret i64 %result
}

; CASE (0x1122334455667788) gives 0x1122334455667788
define internal i64 @integer_through_vector(i64 %a) {
  %result = call i64 @identity.v4f32(i64 %a)
  ret i64 %result
}

; CASE (0x1234a5) gives 5
define internal i32 @integer_through_booleans(i32 %a) {
  %result = call i32 @identity.v4i1(i32 %a)
  ret i32 %result
}

; Past the registers of every target.
define internal i64 @last_of_many(i64, double, i32, float, i64, double, i32, float, i64, double,
    i32, float, i64, double, i32, float, <4 x i32>, i32, <8 x i1>, double %fraction, i64 %number) {
  %whole = fptosi double %fraction to i64
  %sum = add i64 %whole, %number
  ret i64 %sum
}

; Directly, through a pointer, and without the last argument.
; CASE (0x100000000) gives 0x200000007
define internal i64 @many_arguments(i64 %a) {
  %callee = call ptr @identity.i32(ptr @last_of_many)
  %direct = call i64 @last_of_many(i64 0, double 0.0, i32 0, float 0.0, i64 0, double 0.0, i32 0,
      float 0.0, i64 0, double 0.0, i32 0, float 0.0, i64 0, double 0.0, i32 0, float 0.0,
      <4 x i32> undef, i32 0, <8 x i1> undef, double 1.0, i64 %a)
  %indirect = call i64 %callee(i64 0, double 0.0, i32 0, float 0.0, i64 0, double 0.0, i32 0,
      float 0.0, i64 0, double 0.0, i32 0, float 0.0, i64 0, double 0.0, i32 0, float 0.0,
      <4 x i32> undef, i32 0, <8 x i1> undef, double 2.0, i64 %a)
  %short = call i64 %callee(i64 0, double 0.0, i32 0, float 0.0, i64 0, double 0.0, i32 0,
      float 0.0, i64 0, double 0.0, i32 0, float 0.0, i64 0, double 0.0, i32 0, float 0.0,
      <4 x i32> undef, i32 0, <8 x i1> undef, double 4.0)
  %both = add i64 %direct, %indirect
  %sum = add i64 %both, %short
  ret i64 %sum
}

; CASE (0) gives 1
; CASE (1) traps unreachable code
; CASE (2) traps abort
; CASE (3) traps unreachable code
define internal i32 @end(i32 %how) {
  switch i32 %how, label %default [i32 0, label %return i32 1, label %never i32 2, label %abort]
return:
  ret i32 1
never:
  unreachable
abort:
  call void @llvm.trap()
  ret i32 2
default:
  unreachable
}

; A division traps even if nothing uses it.
; CASE (0) traps division by zero
define internal i32 @unused_division(i32 %divisor) {
  %unused = udiv i32 1, %divisor
  ret i32 0
}

; CASE () traps division by zero
define internal i32 @division_by_undef() {
  %result = srem i32 1, undef
  ret i32 %result
}

; A division that is not reached does not trap, however cheap it would be to hoist.
; CASE (0, 0) gives 0
; CASE (0x80000000, -1) gives 0
; CASE (9, 2) gives 12
define internal i32 @guarded_division(i32 %dividend, i32 %divisor) {
entry:
  br label %loop
loop:
  %index = phi i32 [0, %entry], [%next, %latch]
  %sum = phi i32 [0, %entry], [%total, %latch]
  %is_safe = icmp sgt i32 %divisor, 0
  br i1 %is_safe, label %divide, label %latch
divide:
  %quotient = sdiv i32 %dividend, %divisor
  br label %latch
latch:
  %part = phi i32 [0, %loop], [%quotient, %divide]
  %total = add i32 %sum, %part
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %total
}

define internal i32 @middle(i32 %how) {
  %result = call i32 @end(i32 %how, i32 0)
  %more = add i32 %result, 1
  ret i32 %more
}

; The backtrace passes through the glue of a call with another signature.
; CASE (2) traps abort in end, called from middle < outer
define internal i32 @outer(i32 %how) {
  %callee = call ptr @identity.i32(ptr @middle)
  %result = call i32 %callee(i32 %how)
  %more = add i32 %result, 1
  ret i32 %more
}

; CASE () traps invalid memory access in word, called from fault_in_leaf
define internal i32 @fault_in_leaf() {
  %result = call i32 @word(ptr null, i32 0)
  %more = add i32 %result, 1
  ret i32 %more
}
