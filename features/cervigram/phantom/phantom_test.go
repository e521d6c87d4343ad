package phantom_test

import (
	"bytes"
	"fmt"
	"testing"

	"example.com/akin/features/cervigram/phantom"
)

func Example() {
	photo, marking := phantom.New(1)
	fmt.Println(photo.Bounds().Size(), marking.Regions[0].Type, marking.Validate(phantom.Size))
	// Output: (768,512) acetowhite <nil>
}

func TestTheSeedAloneDecidesThePicture(t *testing.T) {
	a, _ := phantom.New(3)
	again, _ := phantom.New(3)
	other, _ := phantom.New(4)
	if !bytes.Equal(a.Pix, again.Pix) || bytes.Equal(a.Pix, other.Pix) {
		t.Error("one seed must give one picture, and another seed another")
	}
}
