package cli

import (
	"errors"

	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

// loadRadiograph decodes a file as a radiograph. If the file holds something else, the error is a [notForAkin].
func loadRadiograph(path string) (*record.Image, error) {
	img, err := intake.Load(path)
	_, skipped := errors.AsType[intake.Skip](err)
	if skipped || errors.Is(err, intake.ErrUnknownFormat) {
		return nil, notForAkin{err}
	}
	return img, err
}

// loadCervigram decodes a file as a cervigram, whatever its header and its pixels suggest.
// The frame 0 stands for the first.
func loadCervigram(path string, frame int) (*record.Image, error) {
	data, err := intake.ReadFile(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	img, err := intake.Routing{}.FromUser(data, intake.IsCervigram)
	if err == nil {
		img, err = intake.FrameOfFile(img, data, frame)
	}
	if err != nil {
		return nil, fileError(path, err)
	}
	return img, nil
}
