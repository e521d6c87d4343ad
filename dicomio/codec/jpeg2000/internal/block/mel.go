package block

// melDecoder is the adaptive run-length decoder of T.814 7.3.3.
type melDecoder struct {
	data    []byte // ends with the byte whose low half is part of the suffix length
	current byte
	left    uint // the unread bits of current
	state   int  // an index into melExponents
	zeros   int  // the symbols that are left of the current run of zeros
	thenOne bool // whether a one ends that run
}

// melExponents gives, for each state, the length of a full run as an exponent of 2.
var melExponents = [13]uint{0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5}

// next returns the next symbol.
func (m *melDecoder) next() bool {
	if m.zeros == 0 && !m.thenOne {
		exponent := melExponents[m.state]
		if m.bit() == 1 {
			m.zeros = 1 << exponent
			m.state = min(m.state+1, len(melExponents)-1)
		} else {
			for range exponent {
				m.zeros = m.zeros<<1 | m.bit()
			}
			m.thenOne = true
			m.state = max(m.state-1, 0)
		}
	}
	if m.zeros > 0 {
		m.zeros--
		return false
	}
	m.thenOne = false
	return true
}

// bit reads one bit (T.814 7.1.3). A byte after 0xFF has only 7 bits, and past the end all bits are ones.
func (m *melDecoder) bit() int {
	if m.left == 0 {
		m.left = 8
		if m.current == 0xFF {
			m.left = 7
		}
		m.current = 0xFF
		if len(m.data) > 0 {
			m.current, m.data = m.data[0], m.data[1:] // in one statement, they need no bounds check
			if len(m.data) == 0 {
				m.current |= 15
			}
		}
	}
	m.left--
	return int(m.current >> m.left & 1)
}
