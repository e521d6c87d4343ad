package record

import "errors"

// ErrNotFound tells that there is no such record.
var ErrNotFound = errors.New("not found")

// Conflict is the error of a request that the present state does not allow.
type Conflict string

func (c Conflict) Error() string { return string(c) }

// ErrDamaged tells that an image's working copy is missing, cut short, or of other pixels than its record names.
var ErrDamaged = WithPlainText(
	errors.New("the working copy is damaged"),
	"Akin's copy of this picture is damaged; try again in a minute, and tell an administrator if this lasts",
)

// plainError is an error that has a second wording.
type plainError struct {
	error
	plain string
}

func (e plainError) Unwrap() error { return e.error }

// WithPlainText gives an error a second wording, for a reader or an annotator on the web page. It is for an error
// whose own text has words that only an operator can use: a command, a configuration key, or a decoder's complaint.
func WithPlainText(err error, plain string) error { return plainError{error: err, plain: plain} }

// PlainText returns the outermost wording that [WithPlainText] has given an error, or "" if there is none.
func PlainText(err error) string {
	worded, _ := errors.AsType[plainError](err)
	return worded.plain
}
