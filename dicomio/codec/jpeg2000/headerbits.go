package jpeg2000

// headerBits reads a packet header, in which a byte after 0xFF has only 7 bits (B.10.1).
type headerBits struct {
	*cursor
	current int  // the byte being read
	left    uint // its unread bits
}

func (h *headerBits) bit() int {
	if h.left == 0 {
		h.left = 8
		if h.current == 0xFF {
			h.left = 7
		}
		h.current = h.u8()
	}
	h.left--
	return h.current >> (h.left & 7) & 1
}

func (h *headerBits) bits(n int) (value int) {
	for range n {
		value = value<<1 | h.bit()
	}
	return value
}

// finish skips the byte that keeps a header from ending in 0xFF.
func (h *headerBits) finish() {
	if h.current == 0xFF {
		h.u8()
	}
}
