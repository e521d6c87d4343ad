package ingest

import (
	"image"
	"testing"

	"example.com/akin/sidecar/record"
)

func TestACachedOriginalIsNeverThatOfAnotherPictureOrPatient(t *testing.T) {
	content := &Content{Image: &record.Image{Grey: image.NewGray(image.Rect(0, 0, 2, 2))}}
	content.SOPInstanceUID = "1.2"
	content.Patient.ID = "P"
	described := record.Instance{Archive: "main", Instance: content.Instance, Patient: content.Patient}
	described.Pixels = content.Image.PixelDigest()
	otherPicture, otherPatient := described, described
	otherPicture.Pixels = "other"
	otherPatient.Patient.ID = "Q"

	// The entry is made by hand, so that no timer removes it.
	entry := &cachedOriginal{file: []byte("the object"), content: content}
	cache := originalCache{entries: map[cacheKey]*cachedOriginal{{archive: "main", uid: "1.2"}: entry}}
	if cache.get(&described) == nil || cache.get(&otherPicture) != nil || cache.get(&otherPatient) != nil {
		t.Error("the cache does not answer for just the record of its object")
	}
}
