package record

import "example.com/akin/features/radiograph"

// Turn returns how far a model has found a radiograph to be turned from upright. The working copy lies as the image
// does in the archive, while the signature and the tag are those of the upright image.
func (i *Instance) Turn() radiograph.Turn {
	if i.Tagging == nil {
		return radiograph.Upright
	}
	return i.Tagging.Turn
}

// IsTestPattern tells that the image was found to be a geometric figure or noise when it was tagged.
func (i *Instance) IsTestPattern() bool { return i.Tagging != nil && i.Tagging.TestPattern }
