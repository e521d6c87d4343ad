#include "textflag.h"
#include "neon_arm64.h"

// Both kernels compute a tile of 4 rows and 16 columns in V16 to V31, four registers to a row.
// They read all of start before they write any of c, and need a depth above 0.

// ROWS turns the address in first and a stride of 32-bit values into the addresses of the next three rows.
#define ROWS(stride, first, second, third, fourth) \
	ADD stride<<2, first, second; \
	ADD stride<<2, second, third; \
	ADD stride<<2, third, fourth

// STORE_TILE writes the tile to the address in R0, with the stride in R1.
#define STORE_TILE \
	ROWS(R1, R0, R2, R3, R4); \
	VST1 [V16.S4, V17.S4, V18.S4, V19.S4], (R0); \
	VST1 [V20.S4, V21.S4, V22.S4, V23.S4], (R2); \
	VST1 [V24.S4, V25.S4, V26.S4, V27.S4], (R3); \
	VST1 [V28.S4, V29.S4, V30.S4, V31.S4], (R4)

// FLOAT_ROW adds the product of the first lane of a with V4 to V7 to a row of the tile.
#define FLOAT_ROW(a, row) \
	FMLA_FIRST(a, 4, row); \
	FMLA_FIRST(a, 5, row+1); \
	FMLA_FIRST(a, 6, row+2); \
	FMLA_FIRST(a, 7, row+3)

TEXT ·mulTileNEON(SB), NOSPLIT, $0-136
	MOVD start_base+96(FP), R0
	MOVD startStride+120(FP), R1
	ROWS(R1, R0, R2, R3, R4)
	VLD1 (R0), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD1 (R2), [V20.S4, V21.S4, V22.S4, V23.S4]
	VLD1 (R3), [V24.S4, V25.S4, V26.S4, V27.S4]
	VLD1 (R4), [V28.S4, V29.S4, V30.S4, V31.S4]

	MOVD a_base+32(FP), R0
	MOVD aStride+56(FP), R1
	ROWS(R1, R0, R2, R3, R4)
	MOVD panel_base+64(FP), R6
	MOVD panelStride+88(FP), R7
	LSL  $2, R7
	MOVD depth+128(FP), R8
	MOVD $0, R9                 // the place in each row of a

step:
	VLD1.P (R6)(R7), [V4.S4, V5.S4, V6.S4, V7.S4]
	FMOVS  (R0)(R9<<2), F0
	FMOVS  (R2)(R9<<2), F1
	FMOVS  (R3)(R9<<2), F2
	FMOVS  (R4)(R9<<2), F3
	FLOAT_ROW(0, 16)
	FLOAT_ROW(1, 20)
	FLOAT_ROW(2, 24)
	FLOAT_ROW(3, 28)
	ADD    $1, R9
	SUBS   $1, R8
	BNE    step

	MOVD c_base+0(FP), R0
	MOVD cStride+24(FP), R1
	STORE_TILE
	RET

// INTEGER_ROW adds the product of one lane of a with the 16 columns in left and right to a row of the tile.
#define INTEGER_ROW(a, lane, left, right, row) \
	SMLAL_LANE(a, lane, left, row); \
	SMLAL2_LANE(a, lane, left, row+1); \
	SMLAL_LANE(a, lane, right, row+2); \
	SMLAL2_LANE(a, lane, right, row+3)

// INTEGER_STEP does that for all four rows of a, which are in V0 to V3.
#define INTEGER_STEP(lane, left, right) \
	INTEGER_ROW(0, lane, left, right, 16); \
	INTEGER_ROW(1, lane, left, right, 20); \
	INTEGER_ROW(2, lane, left, right, 24); \
	INTEGER_ROW(3, lane, left, right, 28)

// INTEGER_PAIR takes the next pair of values from each column of the panel at R6, and multiplies them by two lanes.
// R7 leads from the second half of the tile's columns to the next row of the panel.
#define INTEGER_PAIR(lane) \
	VLD2.P 32(R6), [V4.H8, V5.H8]; \
	VLD2.P (R6)(R7), [V6.H8, V7.H8]; \
	INTEGER_STEP(lane, 4, 6); \
	INTEGER_STEP(lane+1, 5, 7)

// TO_FLOATS turns four sums into results. The row's scale is in V12.
#define TO_FLOATS(sum, columnScale, bias, start) \
	SCVTF(sum, 13); \
	FMUL(columnScale, 13, 13); \
	FADD(bias, start, sum); \
	FMLA(12, 13, sum)

// FINISH_ROW does that for a row, whose start is at R0 and whose scale is at R2. It moves both on, by R1 and by R3.
#define FINISH_ROW(row) \
	VLD1.P  (R0)(R1), [V0.S4, V1.S4, V2.S4, V3.S4]; \
	VLD1R.P (R2)(R3), [V12.S4]; \
	TO_FLOATS(row, 8, 4, 0); \
	TO_FLOATS(row+1, 9, 5, 1); \
	TO_FLOATS(row+2, 10, 6, 2); \
	TO_FLOATS(row+3, 11, 7, 3)

#define ZERO_FOUR(a, b, c, d) ZERO(a); ZERO(b); ZERO(c); ZERO(d)

TEXT ·mulTile16NEON(SB), NOSPLIT, $0-184
	ZERO_FOUR(V16, V17, V18, V19)
	ZERO_FOUR(V20, V21, V22, V23)
	ZERO_FOUR(V24, V25, V26, V27)
	ZERO_FOUR(V28, V29, V30, V31)
	MOVD a_base+32(FP), R0
	MOVD aStride+56(FP), R1
	ROWS(R1, R0, R2, R3, R4)
	MOVD panel_base+64(FP), R6
	MOVD $96, R7
	MOVD depth+120(FP), R8

step:
	VLD1.P 16(R0), [V0.H8]
	VLD1.P 16(R2), [V1.H8]
	VLD1.P 16(R3), [V2.H8]
	VLD1.P 16(R4), [V3.H8]
	INTEGER_PAIR(0)
	INTEGER_PAIR(2)
	INTEGER_PAIR(4)
	INTEGER_PAIR(6)
	SUBS   $4, R8
	BGT    step

	MOVD start_base+88(FP), R0
	MOVD startStride+112(FP), R1
	LSL  $2, R1
	MOVD rowScale_base+128(FP), R2
	MOVD rowScaleStride+152(FP), R3
	LSL  $2, R3
	MOVD columns_base+160(FP), R4
	VLD1 (R4), [V8.S4, V9.S4, V10.S4, V11.S4]
	ADD  $128, R4                             // the biases follow the scales of a whole panel
	VLD1 (R4), [V4.S4, V5.S4, V6.S4, V7.S4]
	FINISH_ROW(16)
	FINISH_ROW(20)
	FINISH_ROW(24)
	FINISH_ROW(28)
	MOVD c_base+0(FP), R0
	MOVD cStride+24(FP), R1
	STORE_TILE
	RET
