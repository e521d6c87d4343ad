package teaching_test

import (
	"fmt"
	"testing"

	"example.com/akin/internal/phantom"
	"example.com/akin/sidecar/radiographs/teaching"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// addCopies stores copies of an image's record and signature, which is much quicker than adding images.
func (s *site) addCopies(original *record.Instance, count int) {
	ctx := s.Context()
	signature, err := s.Store.Signature(ctx, original.ID)
	s.Must(err)
	s.Must(s.Store.Update(ctx, func(tx *store.Tx) error {
		for range count {
			i := *original
			i.ID = 0
			i.SOPInstanceUID = fmt.Sprint("1.", len(s.kinds)+1)
			i.Pixels = fmt.Sprintf("%064d", len(s.kinds))
			s.kinds[i.SOPInstanceUID] = s.kinds[original.SOPInstanceUID]
			s.Must(tx.SaveInstance(ctx, &i, &signature.Signature.Key)) //nolint:forbidigo // The catalogue would be slow.
			s.Must(tx.SaveSignature(ctx, i.ID, signature))
		}
		return nil
	}))
}

func TestASmallGroupOfALargeCatalogueIsFilledUpWithSimilarCases(t *testing.T) {
	s := newSite(t)
	namedChest := s.add(1, chest, phantom.Options{BodyPart: "CHEST", ViewPosition: "PA"})[0]
	// A sample reads 16 of every 50 or so, and so has only some of the hands.
	for range teaching.MaxImages {
		s.add(1, hand, phantom.Options{})
		s.addCopies(namedChest, 2)
	}
	s.addCopies(namedChest, 3000)

	s.expectFullGroupOf(hand)
}

// expectFullGroupOf checks that the next question has as many images as it may, and all of one kind.
func (s *site) expectFullGroupOf(kind int) {
	s.Helper()
	shown := s.next("ann").Shown
	if len(shown) != teaching.MaxImages {
		s.Errorf("the question shows %d images", len(shown))
	}
	for _, i := range shown {
		if s.kinds[i.SOPInstanceUID] != kind {
			s.Errorf("the question shows %s, which is of another kind", i.SOPInstanceUID)
		}
	}
}

func TestALargeCatalogueIsSampledAndItsOldImagesAreAskedAbout(t *testing.T) {
	const sampleSize = 1024
	s := newSite(t)
	s.addCopies(s.add(1, hand, phantom.Options{})[0], 299)
	namedChest := s.add(1, chest, phantom.Options{BodyPart: "CHEST", ViewPosition: "PA"})[0]

	for _, size := range []int{sampleSize - 1, sampleSize, sampleSize + 1, 1500} {
		s.addCopies(namedChest, size-len(s.kinds))
		progress, err := s.Progress(s.Context(), nil)
		s.Must(err)
		if progress.Sampled != min(size, sampleSize) {
			t.Errorf("%d of %d images are sampled", progress.Sampled, size)
		}
	}

	s.expectFullGroupOf(hand)
}
