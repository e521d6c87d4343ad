package codec

import "fmt"

// FormatError reports input that is broken or cut short.
type FormatError string

func (e FormatError) Error() string { return "broken: " + string(e) }

// UnsupportedError reports valid input that uses a feature which is not implemented.
type UnsupportedError string

func (e UnsupportedError) Error() string { return "unsupported: " + string(e) }

// LimitError reports input that is refused for its size.
type LimitError string

func (e LimitError) Error() string { return "over the limit: " + string(e) }

// Malformed formats a [FormatError].
func Malformed(format string, args ...any) error {
	return FormatError(fmt.Sprintf(format, args...))
}

// Unsupported formats an [UnsupportedError].
func Unsupported(format string, args ...any) error {
	return UnsupportedError(fmt.Sprintf(format, args...))
}
