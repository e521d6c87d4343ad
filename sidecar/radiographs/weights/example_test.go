package weights_test

import (
	"errors"
	"fmt"
	"io/fs"

	"example.com/akin/sidecar/radiographs/weights"
)

// Open never downloads. Its error says when a Pull would help.
func ExampleOpen() {
	_, err := weights.Open("folder-without-weights")
	fmt.Println(errors.Is(err, fs.ErrNotExist))
	// Output: true
}
