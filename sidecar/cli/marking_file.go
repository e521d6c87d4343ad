package cli

import (
	"errors"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/ingest/intake"
)

// readMarking reads the value of --marking. That is the JSON itself, or the path of a JSON file or a DICOM object.
// Of a DICOM object it takes what is marked on the image with imageUID. If that is "", the object must mark only one.
// The frame 0 stands for the first.
func readMarking(value, imageUID string, frame int) (cervigram.Marking, error) {
	isJSON := strings.HasPrefix(strings.TrimSpace(value), "{")
	if isJSON {
		return cervigram.ParseMarking([]byte(value))
	}
	marking, err := readMarkingFile(value, imageUID, frame)
	if err != nil {
		return cervigram.Marking{}, fileError(value, err)
	}
	return marking, nil
}

func readMarkingFile(path, imageUID string, frame int) (cervigram.Marking, error) {
	data, err := intake.ReadFile(path)
	if err != nil {
		return cervigram.Marking{}, err
	}
	object, err := dicomio.Parse(data)
	if errors.Is(err, dicomio.ErrNotDICOM) {
		return markingFromJSONFile(data)
	}
	if err != nil {
		return cervigram.Marking{}, err
	}
	return markingFromDICOM(object, imageUID, frame)
}

// markingFromJSONFile also takes UTF-8 or UTF-16 with a byte order mark, as programs on Windows write it.
func markingFromJSONFile(data []byte) (cervigram.Marking, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return cervigram.Marking{}, err
	}
	return cervigram.ParseMarking(text)
}

var errMarksNothing = errors.New("it marks nothing on this image")

func markingFromDICOM(object *dicomio.Object, imageUID string, frame int) (cervigram.Marking, error) {
	wanted := func(markedUID string) bool { return imageUID == "" || markedUID == imageUID }
	drawings, err := intake.Drawings(object, wanted)
	switch {
	case errors.Is(err, intake.ErrMarksNothing):
		return cervigram.Marking{}, errMarksNothing
	case err != nil:
		return cervigram.Marking{}, err
	case drawings[0].OnFrame(frame) == nil:
		// The object marks another frame, or only withdraws an earlier marking.
		return cervigram.Marking{}, errMarksNothing
	case len(drawings) > 1:
		return cervigram.Marking{}, errors.New("it marks several images")
	}
	return *drawings[0].OnFrame(frame), nil
}
