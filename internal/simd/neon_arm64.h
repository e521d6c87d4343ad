// Go's assembler lacks most of NEON's arithmetic, so these macros encode it (Arm Architecture Reference Manual, C7.2).
// They take the numbers of vector registers in Go's order, with the destination last: FSUB(m, n, d) is d = n − m.

#define UNARY(opcode, n, d) WORD $((opcode) | (n)<<5 | (d))
#define BINARY(opcode, m, n, d) UNARY((opcode) | (m)<<16, n, d)

// These work on four floats.
#define FADD(m, n, d) BINARY(0x4e20d400, m, n, d)
#define FSUB(m, n, d) BINARY(0x4ea0d400, m, n, d)
#define FMUL(m, n, d) BINARY(0x6e20dc00, m, n, d)
#define FDIV(m, n, d) BINARY(0x6e20fc00, m, n, d)
#define FMAX(m, n, d) BINARY(0x4e20f400, m, n, d)
#define FMIN(m, n, d) BINARY(0x4ea0f400, m, n, d)
#define FMLA(m, n, d) BINARY(0x4e20cc00, m, n, d)
#define FMLS(m, n, d) BINARY(0x4ea0cc00, m, n, d)
#define FADDP(m, n, d) BINARY(0x6e20d400, m, n, d)
#define FMAXV(n, d) UNARY(0x6e30f800, n, d)
#define FABS(n, d) UNARY(0x4ea0f800, n, d)
#define FSQRT(n, d) UNARY(0x6ea1f800, n, d)
#define SCVTF(n, d) UNARY(0x4e21d800, n, d)
#define FCVTNS(n, d) UNARY(0x4e21a800, n, d)

// FMLA_FIRST is FMLA with the first lane of m in every lane.
#define FMLA_FIRST(m, n, d) BINARY(0x4f801000, m, n, d)

// SUM_LANES sets every lane of v to the sum of its four floats.
#define SUM_LANES(v) FADDP(v, v, v); FADDP(v, v, v)

// These narrow four 32-bit integers into the low or the high half of d.
#define SQXTN(n, d) UNARY(0x0e614800, n, d)
#define SQXTN2(n, d) UNARY(0x4e614800, n, d)

// These multiply the low or the high four 16-bit integers of n by one lane of m, and add to the 32-bit integers of d.
// The register m must be below 16.
#define LANE16(lane) ((((lane)>>2)<<11) | (((lane)&3)<<20))
#define SMLAL_LANE(m, lane, n, d) BINARY(0x0f402000 | LANE16(lane), m, n, d)
#define SMLAL2_LANE(m, lane, n, d) BINARY(0x4f402000 | LANE16(lane), m, n, d)

// These give the absolute differences of 16 unsigned or signed bytes.
#define UABD(m, n, d) BINARY(0x6e207400, m, n, d)
#define SABD(m, n, d) BINARY(0x4e207400, m, n, d)

// These multiply the low or the high eight bytes into 16 bits each. The last two add to d.
#define SMULL_BYTES(m, n, d) BINARY(0x0e20c000, m, n, d)
#define SMULL2_BYTES(m, n, d) BINARY(0x4e20c000, m, n, d)
#define UMULL_BYTES(m, n, d) BINARY(0x2e20c000, m, n, d)
#define UMLAL_BYTES(m, n, d) BINARY(0x2e208000, m, n, d)
#define UMLAL2_BYTES(m, n, d) BINARY(0x6e208000, m, n, d)

// These add neighbouring bytes or 16-bit integers of n to the twice as wide integers of d.
#define UADALP_BYTES(n, d) UNARY(0x6e206800, n, d)
#define SADALP(n, d) UNARY(0x4e606800, n, d)

// COPY takes the numbers of two registers, and ZERO the name of one.
#define COPY(n, d) BINARY(0x4ea01c00, n, n, d)
#define ZERO(v) VEOR v.B16, v.B16, v.B16
