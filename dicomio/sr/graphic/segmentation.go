package graphic

import (
	"errors"
	"fmt"
	"image"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
)

// readSegmentation makes a mark of each frame (PS3.3 §C.8.20).
func (s *Sheet) readSegmentation(object *dicomio.Object) error {
	segments := map[int]dicomio.Dataset{}
	for _, segment := range object.Items(tag.SegmentSequence) {
		number, _ := segment.Int(tag.SegmentNumber)
		segments[number] = segment
	}
	for frame, own := range object.Items(tag.PerFrameFunctionalGroupsSequence) {
		// functional returns a functional group of this frame, or else the one that all frames share.
		functional := func(t tag.Tag) dicomio.Dataset {
			if own.Has(t) {
				return own.Item(t)
			}
			return object.Item(tag.SharedFunctionalGroupsSequence).Item(t)
		}
		sources := functional(tag.DerivationImageSequence).Items(tag.SourceImageSequence)
		// A frame that names no source is of the object's source image, if that has only one.
		objectSources := object.Items(tag.SourceImageSequence)
		if len(sources) == 0 && len(objectSources) == 1 {
			sources = objectSources
		}
		targets := s.targets(sources)
		if len(targets) == 0 {
			continue
		}
		preserved := sources[0].Text(tag.SpatialLocationsPreserved)
		if preserved != "" && preserved != "YES" {
			return errors.New("the segmentation's pixels do not lie on those of its image")
		}
		number, _ := functional(tag.SegmentIdentificationSequence).Int(tag.ReferencedSegmentNumber)
		segment, ok := segments[number]
		if !ok {
			return fmt.Errorf("frame %d is of segment %d, which is not described", frame+1, number)
		}
		m := Mark{
			Shape:     Mask,
			Pixels:    func() (*image.Gray, error) { return mask(object, frame) },
			Finding:   sr.ReadConcept(segment.Item(tag.SegmentedPropertyTypeCodeSequence)),
			Automatic: segment.Text(tag.SegmentAlgorithmType) == "AUTOMATIC",
		}
		m.Labels = []string{segment.Text(tag.SegmentLabel), m.Finding.Meaning}
		if err := s.add(m, targets); err != nil {
			return err
		}
	}
	return nil
}

// mask decodes a frame to 255 inside the segment and 0 outside. In a fractional segmentation,
// a pixel is inside if its value is at least half of the maximum.
func mask(object *dicomio.Object, frame int) (*image.Gray, error) {
	stored, err := object.Summarize(frame)
	if err != nil {
		return nil, err
	}
	picture, err := object.Display(frame, 0)
	if err != nil {
		return nil, err
	}
	gray, ok := picture.(*image.Gray)
	if !ok {
		return nil, errors.New("the segmentation is in colour")
	}
	// A segmentation has no window, so it is displayed from its least value to its greatest.
	// Undo that stretch to find each pixel's stored value.
	full, _ := object.Int(tag.MaximumFractionalValue)
	threshold := float64(max(full, 1)) / 2
	least := float64(stored.Min[0])
	step := float64(stored.Max[0]-stored.Min[0]) / 255
	for i, level := range gray.Pix {
		gray.Pix[i] = 0
		if least+step*float64(level) >= threshold {
			gray.Pix[i] = 255
		}
	}
	return gray, nil
}
