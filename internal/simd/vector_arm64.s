#include "textflag.h"
#include "neon_arm64.h"

// Every length here is a multiple of 16, and may be 0. The methods are those of the kernels for amd64, in gen.

TEXT ·dotNEON(SB), NOSPLIT, $0-52
	MOVD a_base+0(FP), R0
	MOVD b_base+24(FP), R1
	MOVD a_len+8(FP), R2
	ZERO(V16)
	ZERO(V17)
	ZERO(V18)
	ZERO(V19)
	CBZ  R2, done

block:
	VLD1.P 64(R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1.P 64(R1), [V4.S4, V5.S4, V6.S4, V7.S4]
	FMLA(0, 4, 16)
	FMLA(1, 5, 17)
	FMLA(2, 6, 18)
	FMLA(3, 7, 19)
	SUBS   $16, R2
	BNE    block

done:
	FADD(17, 16, 16)
	FADD(19, 18, 18)
	FADD(18, 16, 16)
	SUM_LANES(16)
	FMOVS F16, ret+48(FP)
	RET

// SCALE sets the R2 values at R0 to those at R1 times V7. R2 must not be 0.
#define SCALE \
scale: \
	VLD1.P 64(R1), [V0.S4, V1.S4, V2.S4, V3.S4]; \
	FMUL(7, 0, 0); \
	FMUL(7, 1, 1); \
	FMUL(7, 2, 2); \
	FMUL(7, 3, 3); \
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0); \
	SUBS   $16, R2; \
	BNE    scale

TEXT ·scaleNEON(SB), NOSPLIT, $0-52
	MOVD  dst_base+0(FP), R0
	MOVD  src_base+24(FP), R1
	MOVD  src_len+32(FP), R2
	FMOVS factor+48(FP), F7
	VDUP  V7.S[0], V7.S4
	CBZ   R2, done
	SCALE

done:
	RET

TEXT ·quantizeNEON(SB), NOSPLIT, $0-52
	MOVD  dst_base+0(FP), R0
	MOVD  src_base+24(FP), R1
	MOVD  src_len+32(FP), R2
	FMOVS factor+48(FP), F7
	VDUP  V7.S[0], V7.S4
	CBZ   R2, done

block:
	VLD1.P 32(R1), [V0.S4, V1.S4]
	FMUL(7, 0, 0)
	FMUL(7, 1, 1)
	FCVTNS(0, 0)
	FCVTNS(1, 1)
	SQXTN(0, 0)
	SQXTN2(1, 0)
	VST1.P [V0.H8], 16(R0)
	SUBS   $8, R2
	BNE    block

done:
	RET

// CONSTANT sets every lane of a register, named as a float and as a vector, to a value.
#define CONSTANT(value, f, v) FMOVS $(value), f; VDUP v.S[0], v.S4

// EXP_CONSTANTS fills V16 to V25 for EXP. They are 1.5·2²³ + 127, log₂ e, ln 2 in two parts, and the series of eˣ.
#define EXP_CONSTANTS \
	CONSTANT(12583039.0, F16, V16); \
	CONSTANT(1.4426950408889634, F17, V17); \
	CONSTANT(0.693359375, F18, V18); \
	CONSTANT(-0.00021219444005469058, F19, V19); \
	CONSTANT(1.0, F20, V20); \
	CONSTANT(0.5, F21, V21); \
	CONSTANT(0.16666666666666667, F22, V22); \
	CONSTANT(0.041666666666666667, F23, V23); \
	CONSTANT(0.0083333333333333333, F24, V24); \
	CONSTANT(0.0013888888888888889, F25, V25)

// HORNER sets the register to to coefficient + from·x.
#define HORNER(coefficient, x, from, to) COPY(coefficient, to); FMLA(x, from, to)

// EXP replaces V0, from −88 to 89, with its exponential. It overwrites V1 to V3.
#define EXP \
	HORNER(16, 17, 0, 1); \
	FSUB(16, 1, 2); \
	VSHL $23, V1.S4, V1.S4; \
	FMLS(18, 2, 0); \
	FMLS(19, 2, 0); \
	HORNER(24, 0, 25, 2); \
	HORNER(23, 0, 2, 3); \
	HORNER(22, 0, 3, 2); \
	HORNER(21, 0, 2, 3); \
	HORNER(20, 0, 3, 2); \
	HORNER(20, 0, 2, 3); \
	FMUL(1, 3, 0)

TEXT ·expNEON(SB), NOSPLIT, $0-48
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R2
	CBZ  R2, done
	EXP_CONSTANTS
	CONSTANT(-88.0, F26, V26)
	CONSTANT(89.0, F27, V27)

block:
	VLD1.P 16(R1), [V0.S4]
	FMAX(26, 0, 0)
	FMIN(27, 0, 0)
	EXP
	VST1.P [V0.S4], 16(R0)
	SUBS   $4, R2
	BNE    block

done:
	RET

// softmaxNEON needs at least one row and one column.
TEXT ·softmaxNEON(SB), NOSPLIT, $0-48
	MOVD m_base+0(FP), R3
	MOVD mStride+24(FP), R4
	MOVD cols+32(FP), R5
	MOVD rows+40(FP), R6
	EXP_CONSTANTS
	CONSTANT(-50.0, F26, V26)

row:
	MOVD R3, R0
	MOVD R5, R2
	VLD1 (R0), [V6.S4]

largest:
	VLD1.P 64(R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	FMAX(1, 0, 0)
	FMAX(3, 2, 2)
	FMAX(2, 0, 0)
	FMAX(0, 6, 6)
	SUBS   $16, R2
	BNE    largest
	FMAXV(6, 6)
	VDUP   V6.S[0], V6.S4

	MOVD R3, R0
	MOVD R5, R2
	ZERO(V7)

exponential:
	VLD1   (R0), [V0.S4]
	FSUB(6, 0, 0)
	FMAX(26, 0, 0)
	EXP
	FADD(0, 7, 7)
	VST1.P [V0.S4], 16(R0)
	SUBS   $4, R2
	BNE    exponential

	SUM_LANES(7)
	FDIV(7, 20, 7)
	MOVD R3, R0
	MOVD R3, R1
	MOVD R5, R2
	SCALE
	ADD  R4<<2, R3
	SUBS $1, R6
	BNE  row
	RET

// geluNEON computes max(x, 0) − ½|x|·erfc(|x|/√2), with erfc from Abramowitz and Stegun, 7.1.26.
TEXT ·geluNEON(SB), NOSPLIT, $0-24
	MOVD v_base+0(FP), R0
	MOVD v_len+8(FP), R2
	CBZ  R2, done
	EXP_CONSTANTS
	CONSTANT(10.0, F26, V26)
	CONSTANT(-0.5, F27, V27)
	ZERO(V28)

	// These are the formula's p over √2, and half of each of its five coefficients.
	CONSTANT(0.23164188826636045, F10, V10)
	CONSTANT(0.127414796, F11, V11)
	CONSTANT(-0.142248368, F12, V12)
	CONSTANT(0.7107068705, F13, V13)
	CONSTANT(-0.7265760135, F14, V14)
	CONSTANT(0.5307027145, F15, V15)

block:
	// V4 is x, V5 its size, V6 the formula's t, and V7 what the exponential is multiplied by.
	VLD1   (R0), [V4.S4]
	FABS(4, 5)
	FMIN(26, 5, 5)
	HORNER(20, 5, 10, 6)
	FDIV(6, 20, 6)
	HORNER(14, 6, 15, 8)
	HORNER(13, 6, 8, 7)
	HORNER(12, 6, 7, 8)
	HORNER(11, 6, 8, 7)
	FMUL(5, 6, 6)
	FMUL(6, 7, 7)
	FMUL(27, 5, 0)
	FMUL(5, 0, 0)
	EXP
	FMAX(28, 4, 4)
	FMLS(0, 7, 4)
	VST1.P [V4.S4], 16(R0)
	SUBS   $4, R2
	BNE    block

done:
	RET

// layerNormNEON keeps the mean in V16, and the variance and then the scale in V17.
TEXT ·layerNormNEON(SB), NOSPLIT, $0-104
	MOVD  src_base+24(FP), R5
	MOVD  src_len+32(FP), R6
	CBZ   R6, done
	FMOVS perValue+96(FP), F18
	VDUP  V18.S[0], V18.S4
	FMOVS epsilon+100(FP), F19
	VDUP  V19.S[0], V19.S4
	CONSTANT(1.0, F20, V20)
	ZERO(V16)
	ZERO(V17)
	MOVD  R5, R1
	MOVD  R6, R2

mean:
	VLD1.P 32(R1), [V0.S4, V1.S4]
	FADD(1, 0, 0)
	FADD(0, 16, 16)
	SUBS   $8, R2
	BNE    mean
	SUM_LANES(16)
	FMUL(18, 16, 16)
	MOVD   R5, R1
	MOVD   R6, R2

variance:
	VLD1.P 16(R1), [V0.S4]
	FSUB(16, 0, 0)
	FMLA(0, 0, 17)
	SUBS   $4, R2
	BNE    variance
	SUM_LANES(17)
	FMLA(18, 17, 19)
	FSQRT(19, 17)
	FDIV(17, 20, 17)
	MOVD   dst_base+0(FP), R0
	MOVD   gain_base+48(FP), R3
	MOVD   bias_base+72(FP), R4

apply:
	VLD1.P 16(R5), [V0.S4]
	VLD1.P 16(R3), [V1.S4]
	VLD1.P 16(R4), [V2.S4]
	FSUB(16, 0, 0)
	FMUL(17, 0, 0)
	FMLA(1, 0, 2)
	VST1.P [V2.S4], 16(R0)
	SUBS   $4, R6
	BNE    apply

done:
	RET
