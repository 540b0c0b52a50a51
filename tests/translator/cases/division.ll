; A divisor that is chosen lane by lane. A zero in a lane that is not chosen must change nothing.
; Lane 0 is 5 or 0, and lane 1 is 5 or 7.

; CASE (0, 1) gives 0x0e0e0202
; CASE (0, 0) gives 0x14140000
; CASE (1, 1) traps division by zero
define internal i32 @chosen_divisor(i32 %first, i32 %second) {
  %choices0 = insertelement <4 x i32> undef, i32 %first, i32 0
  %choices = insertelement <4 x i32> %choices0, i32 %second, i32 1
  %dividend0 = insertelement <4 x i32> undef, i32 100, i32 0
  %dividend1 = insertelement <4 x i32> %dividend0, i32 100, i32 1
  %dividend2 = insertelement <4 x i32> %dividend1, i32 100, i32 2
  %dividend = insertelement <4 x i32> %dividend2, i32 100, i32 3
  %with_zero0 = insertelement <4 x i32> undef, i32 0, i32 0
  %with_zero1 = insertelement <4 x i32> %with_zero0, i32 7, i32 1
  %with_zero2 = insertelement <4 x i32> %with_zero1, i32 7, i32 2
  %with_zero = insertelement <4 x i32> %with_zero2, i32 7, i32 3
  %fives0 = insertelement <4 x i32> undef, i32 5, i32 0
  %fives1 = insertelement <4 x i32> %fives0, i32 5, i32 1
  %fives2 = insertelement <4 x i32> %fives1, i32 5, i32 2
  %fives = insertelement <4 x i32> %fives2, i32 5, i32 3
  %mask = trunc <4 x i32> %choices to <4 x i1>
  %divisor = select <4 x i1> %mask, <4 x i32> %with_zero, <4 x i32> %fives
  %udivs = udiv <4 x i32> %dividend, %divisor
  %udiv = extractelement <4 x i32> %udivs, i32 1
  %sdivs = sdiv <4 x i32> %dividend, %divisor
  %sdiv = extractelement <4 x i32> %sdivs, i32 1
  %urems = urem <4 x i32> %dividend, %divisor
  %urem = extractelement <4 x i32> %urems, i32 1
  %srems = srem <4 x i32> %dividend, %divisor
  %srem = extractelement <4 x i32> %srems, i32 1
  %byte3 = shl i32 %udiv, 24
  %byte2 = shl i32 %sdiv, 16
  %byte1 = shl i32 %urem, 8
  %high = or i32 %byte3, %byte2
  %low = or i32 %byte1, %srem
  %result = or i32 %high, %low
  ret i32 %result
}
