// Package intake decides which objects are for Akin, and decodes them. An image becomes a [record.Image], with a
// working copy and the attributes of its header. An object that marks a photograph becomes a [record.Drawing].
//
// An object is first tried as a radiograph, and then as each of the other kinds that kinds.go lists. What concerns
// only one kind is in the files that bear its name.
package intake

import (
	"errors"
	"fmt"
	"os"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/record"
)

// ReadFile reads a file that is no larger than the largest DICOM object.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return dicomio.ReadAll(file)
}

// FromArchive decodes a DICOM object. The error is a [Skip] if it is sound, but not for Akin.
func (r Routing) FromArchive(data []byte) (*record.Image, error) {
	object, err := dicomio.Parse(data)
	if err != nil {
		return nil, err
	}
	return r.FromObject(object)
}

// FromObject is [Routing.FromArchive] for an object that has been parsed.
func (r Routing) FromObject(object *dicomio.Object) (*record.Image, error) {
	skipped := Route(object)
	if skipped == nil {
		return fromDICOM(object, radiographDecoder)
	}
	for _, kind := range otherKinds {
		if !kind.resembles(object) {
			continue
		}
		img, err := kind.decode(r, object)
		declined, isDeclined := errors.AsType[notOfKind](err)
		if !isDeclined {
			return img, err
		}
		skipped = fmt.Errorf("%w; nor a %s: %w", skipped, kind.name, declined.error)
	}
	return nil, skipped
}

// Claim is what a person says about the kind of a file.
type Claim int

const (
	// Unsaid leaves it to the header. A picture without one can then only be a radiograph.
	Unsaid Claim = iota
	// Guess also lets the pixels alone make it a cervigram, for a file that will not be kept.
	Guess
	// IsCervigram overrules the rules and the pixels, but not a header that says what else it is.
	IsCervigram
)

// FromUser decodes a file that a person hands over, as an image of any kind.
func (r Routing) FromUser(data []byte, claim Claim) (*record.Image, error) {
	if claim == IsCervigram {
		return asCervigram(data)
	}
	// The header comes first, since a photograph with little colour would pass for a person's radiograph.
	img, err := r.FromArchive(data)
	if err == nil {
		return img, nil
	}
	img, notRadiograph := FromUser(data)
	if !IsSkip(notRadiograph) {
		return img, notRadiograph
	}
	return guessCervigram(data, claim, notRadiograph)
}
