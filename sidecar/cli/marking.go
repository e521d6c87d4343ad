package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/intake"
)

// readMarking reads JSON, a file of it, or what a DICOM object marks on the image with a UID, or for "" on its only one.
func readMarking(path, uid string) (m cervigram.Marking, err error) {
	if strings.HasPrefix(strings.TrimSpace(path), "{") {
		return cervigram.ParseMarking([]byte(path))
	}
	data, err := intake.ReadFile(path)
	if err == nil {
		m, err = parseMarking(data, uid)
	}
	if err != nil {
		return m, about(path, err)
	}
	return m, nil
}

func parseMarking(data []byte, uid string) (m cervigram.Marking, err error) {
	object, err := dicomio.Parse(data)
	if errors.Is(err, dicomio.ErrNotDICOM) {
		if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err == nil {
			return cervigram.ParseMarking(data)
		}
	}
	if err != nil {
		return m, err
	}
	drawings, err := intake.Drawings(object, func(marked string) bool { return uid == "" || marked == uid })
	switch {
	case errors.Is(err, intake.ErrMarksNothing) || (err == nil && drawings[0].Marking == nil):
		return m, errors.New("it marks nothing on this image")
	case err != nil:
		return m, err
	case len(drawings) > 1:
		return m, errors.New("it marks several images")
	}
	return *drawings[0].Marking, nil
}

func clock(p cervigram.Position) string {
	if p.Circumferential {
		return "ring"
	}
	return fmt.Sprint(p.Clock)
}

// inWords lists regions as in "acetowhite at 2, blood around the os".
func inWords(regions ...cervigram.Position) string {
	var words []string
	for _, p := range regions {
		words = append(words, string(p.Type)+strings.Replace(" at "+clock(p), "at ring", "around the os", 1))
	}
	return strings.Join(words, ", ")
}

// marked puts markings in words, with whatever in them no person has confirmed.
func marked(markings ...api.Marking) string {
	var words []string
	for _, m := range markings {
		text := cmp.Or(inWords(m.Regions...), "no region")
		if m.Proposal {
			text += " (proposal)"
		} else if m.Landmark == "proposed" {
			text += " (proposed os)"
		}
		words = append(words, text)
	}
	return strings.Join(words, "; ")
}
