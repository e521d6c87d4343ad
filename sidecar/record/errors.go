package record

import "errors"

// ErrNotFound tells that there is no such record.
var ErrNotFound = errors.New("not found")

// Conflict is the error of a request that the present state does not allow.
type Conflict string

func (c Conflict) Error() string { return string(c) }

// ErrDamaged tells that an image's working copy is missing, cut short, or of other pixels than its record names.
var ErrDamaged = errors.New("the working copy is damaged")
