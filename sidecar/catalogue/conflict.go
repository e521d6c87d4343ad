package catalogue

// Conflict is a request that the present state does not allow.
type Conflict string

func (c Conflict) Error() string { return string(c) }
