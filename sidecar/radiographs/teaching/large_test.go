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

	question := s.next("ann")
	if len(question.Shown) != teaching.MaxImages {
		t.Fatalf("the question shows %d images", len(question.Shown))
	}
	for _, i := range question.Shown {
		if s.kinds[i.SOPInstanceUID] != hand {
			t.Errorf("%s is asked about before the hands, which have no header", i.SOPInstanceUID)
		}
	}
}
