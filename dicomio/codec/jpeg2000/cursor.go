package jpeg2000

// cursor reads big-endian fields. Past the end it yields zeros and sets short.
type cursor struct {
	rest  []byte
	short bool
}

func (c *cursor) take(n int) []byte {
	if n < 0 || n > len(c.rest) {
		c.rest = nil
		c.short = true
		return nil
	}
	taken := c.rest[:n:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) number(size int) (n int) {
	for _, b := range c.take(size) {
		n = n<<8 | int(b)
	}
	return n
}

func (c *cursor) u8() int  { return c.number(1) }
func (c *cursor) u16() int { return c.number(2) }
func (c *cursor) u32() int { return c.number(4) }

// at reports whether the given marker comes next.
func (c *cursor) at(marker int) bool {
	return len(c.rest) >= 2 && int(c.rest[0])<<8|int(c.rest[1]) == marker
}

// segment reads the length and parameters that follow a marker (A.1.2).
func (c *cursor) segment() *cursor {
	return &cursor{rest: c.take(c.u16() - 2)}
}
