package access

// DraftOwner returns the name under which a caller's drafts are stored. It is no secret.
func (g *Gate) DraftOwner(c Caller) string { return g.hashOfCaller("draft owner", c) }

// DraftKey returns the 256-bit key, in hexadecimal, with which a browser encrypts the caller's drafts.
// It is the same in each of the caller's sessions, and no other caller can get it.
func (g *Gate) DraftKey(c Caller) string { return g.hashOfCaller("draft key", c) }

// hashOfCaller returns a keyed hash that differs for each purpose, and for each person or program.
func (g *Gate) hashOfCaller(purpose string, c Caller) string {
	identity := c.identity()
	if c.Via == BuiltIn {
		// A built-in caller stays the same when its token is changed.
		identity = c.Name
	}
	return g.store.KeyedHash(purpose + "\x00" + identity)
}
