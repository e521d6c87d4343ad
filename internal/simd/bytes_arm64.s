#include "textflag.h"
#include "neon_arm64.h"

// dotInt8NEON takes the whole blocks of 32 bytes.
TEXT ·dotInt8NEON(SB), NOSPLIT, $0-52
	MOVD a_base+0(FP), R0
	MOVD b_base+24(FP), R1
	MOVD a_len+8(FP), R2
	LSR  $5, R2
	ZERO(V16)
	ZERO(V17)
	CBZ  R2, done

block:
	VLD1.P 32(R0), [V0.B16, V1.B16]
	VLD1.P 32(R1), [V2.B16, V3.B16]
	SMULL_BYTES(0, 2, 4)
	SMULL2_BYTES(0, 2, 5)
	SMULL_BYTES(1, 3, 6)
	SMULL2_BYTES(1, 3, 7)
	SADALP(4, 16)
	SADALP(5, 17)
	SADALP(6, 16)
	SADALP(7, 17)
	SUBS   $1, R2
	BNE    block

done:
	VADD  V17.S4, V16.S4, V16.S4
	VADDV V16.S4, V16
	FMOVS F16, ret+48(FP)
	RET

// KEY_QUARTER adds the distance between the next 64 bytes at R2 and four registers of the query to V4 and V5.
#define KEY_QUARTER(query) \
	VLD1.P 64(R2), [V0.B16, V1.B16, V2.B16, V3.B16]; \
	UABD(query, 0, 0); \
	UABD(query+1, 1, 1); \
	UABD(query+2, 2, 2); \
	UABD(query+3, 3, 3); \
	UADALP_BYTES(0, 4); \
	UADALP_BYTES(1, 5); \
	UADALP_BYTES(2, 4); \
	UADALP_BYTES(3, 5)

// byteDistancesNEON needs at least one key.
TEXT ·byteDistancesNEON(SB), NOSPLIT, $0-40
	MOVD   out_base+0(FP), R0
	MOVD   out_len+8(FP), R3
	MOVD   query+24(FP), R1
	MOVD   keys+32(FP), R2
	VLD1.P 64(R1), [V16.B16, V17.B16, V18.B16, V19.B16]
	VLD1.P 64(R1), [V20.B16, V21.B16, V22.B16, V23.B16]
	VLD1.P 64(R1), [V24.B16, V25.B16, V26.B16, V27.B16]
	VLD1   (R1), [V28.B16, V29.B16, V30.B16, V31.B16]

key:
	ZERO(V4)
	ZERO(V5)
	KEY_QUARTER(16)
	KEY_QUARTER(20)
	KEY_QUARTER(24)
	KEY_QUARTER(28)
	VADD    V5.H8, V4.H8, V4.H8
	VUADDLV V4.H8, V4
	FMOVS.P F4, 4(R0)
	SUBS    $1, R3
	BNE     key
	RET

// SQUARES sets each 16-bit lane of sums to the squares of four of the bytes in a and b, which are at most 127.
#define SQUARES(a, b, sums) \
	UMULL_BYTES(a, a, sums); \
	UMLAL2_BYTES(a, a, sums); \
	UMLAL_BYTES(b, b, sums); \
	UMLAL2_BYTES(b, b, sums)

// nibbleDistanceNEON takes the whole blocks of 16 bytes.
TEXT ·nibbleDistanceNEON(SB), NOSPLIT, $0-52
	MOVD  a_base+0(FP), R0
	MOVD  b_base+24(FP), R1
	MOVD  a_len+8(FP), R2
	LSR   $4, R2
	ZERO(V16)
	VMOVI $15, V17.B16
	CBZ   R2, done

block:
	VLD1.P 16(R0), [V0.B16]
	VLD1.P 16(R1), [V1.B16]
	VUSHR  $4, V0.B16, V2.B16
	VUSHR  $4, V1.B16, V3.B16
	VAND   V17.B16, V0.B16, V0.B16
	VAND   V17.B16, V1.B16, V1.B16
	UABD(1, 0, 0)
	UABD(3, 2, 1)
	SQUARES(0, 1, 4)
	SADALP(4, 16)
	SUBS   $1, R2
	BNE    block

done:
	VADDV V16.S4, V16
	FMOVS F16, ret+48(FP)
	RET

// sketchDistancesNEON needs at least one sketch.
TEXT ·sketchDistancesNEON(SB), NOSPLIT, $0-40
	MOVD  out_base+0(FP), R0
	MOVD  out_len+8(FP), R3
	MOVD  query+24(FP), R1
	MOVD  sketches+32(FP), R2
	VLD1  (R1), [V16.B16, V17.B16]
	VMOVI $127, V18.B16

sketch:
	VLD1.P  32(R2), [V0.B16, V1.B16]
	SABD(16, 0, 0)
	SABD(17, 1, 1)
	VUMIN   V18.B16, V0.B16, V0.B16
	VUMIN   V18.B16, V1.B16, V1.B16
	SQUARES(0, 1, 4)
	VUADDLV V4.H8, V4
	FMOVS.P F4, 4(R0)
	SUBS    $1, R3
	BNE     sketch
	RET

TEXT ·blockDistanceNEON(SB), NOSPLIT, $0-20
	MOVD    a+0(FP), R0
	MOVD    b+8(FP), R1
	VLD1    (R0), [V0.B16, V1.B16]
	VLD1    (R1), [V2.B16, V3.B16]
	ZERO(V4)
	UABD(2, 0, 0)
	UABD(3, 1, 1)
	UADALP_BYTES(0, 4)
	UADALP_BYTES(1, 4)
	VUADDLV V4.H8, V4
	FMOVS   F4, ret+16(FP)
	RET
