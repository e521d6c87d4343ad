package intake

import (
	"example.com/akin/dicomio"
	"example.com/akin/sidecar/record"
)

// otherKinds are tried in this order on an object that is no radiograph.
// A new kind of image defines its imageKind in a file of its own, and is added here.
var otherKinds = []imageKind{
	cervigramKind,
}

// imageKind says how one kind of image is recognised and decoded.
type imageKind struct {
	name record.Kind
	// wantsClass tells whether the objects of a SOP class are worth fetching.
	wantsClass func(r Routing, class string) bool
	// resembles tells from the header alone whether an object could be such an image.
	resembles func(object *dicomio.Object) bool
	// decode decodes an object that resembles one. The error is a notOfKind if a closer look shows that it is none.
	decode func(r Routing, object *dicomio.Object) (*record.Image, error)
}

// notOfKind wraps the reason why a sound object is not of a kind that it resembles.
type notOfKind struct{ error }

// Screen returns a [Skip] if no object of a SOP class can be for Akin, so that it need not be fetched.
func (r Routing) Screen(class string) error {
	for _, kind := range otherKinds {
		if kind.wantsClass(r, class) {
			return nil
		}
	}
	return screenForRadiographs(class)
}
