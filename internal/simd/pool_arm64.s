#include "textflag.h"
#include "neon_arm64.h"

// LOAD_POINT reads the 48 values at R1 into twelve registers.
#define LOAD_POINT(a, b, c, d, e, f, g, h, i, j, k, l) \
	VLD1.P 64(R1), [a.S4, b.S4, c.S4, d.S4]; \
	VLD1.P 64(R1), [e.S4, f.S4, g.S4, h.S4]; \
	VLD1   (R1), [i.S4, j.S4, k.S4, l.S4]

// ADD_VECTOR adds a vector of each point to sum, weighted by the shares in F0 and F1.
#define ADD_VECTOR(vector, sum) FMLA_FIRST(0, 8+vector, sum); FMLA_FIRST(1, 20+vector, sum)

// ADD_THIRD adds four vectors of each point to the 16 sums at R1, and moves R1 past those.
#define ADD_THIRD(vector) \
	VLD1   (R1), [V4.S4, V5.S4, V6.S4, V7.S4]; \
	ADD_VECTOR(vector, 4); \
	ADD_VECTOR(vector+1, 5); \
	ADD_VECTOR(vector+2, 6); \
	ADD_VECTOR(vector+3, 7); \
	VST1.P [V4.S4, V5.S4, V6.S4, V7.S4], 64(R1)

// poolPairNEON keeps one point in V8 to V19, and the other in V20 to V31.
TEXT ·poolPairNEON(SB), NOSPLIT, $0-44
	MOVD  a+8(FP), R1
	LOAD_POINT(V8, V9, V10, V11, V12, V13, V14, V15, V16, V17, V18, V19)
	MOVD  b+16(FP), R1
	LOAD_POINT(V20, V21, V22, V23, V24, V25, V26, V27, V28, V29, V30, V31)
	MOVD  sums+0(FP), R0
	MOVD  aShares+24(FP), R2
	MOVD  bShares+32(FP), R3
	FMOVS negligible+40(FP), F2
	MOVD  $128, R4               // the words that are left

word:
	FMOVS.P 4(R2), F0
	FMOVS.P 4(R3), F1
	FMAXS   F0, F1, F3
	FCMPS   F2, F3
	BLE     next
	MOVD    R0, R1
	ADD_THIRD(0)
	ADD_THIRD(4)
	ADD_THIRD(8)

next:
	ADD  $(4*48), R0
	SUBS $1, R4
	BNE  word
	RET
