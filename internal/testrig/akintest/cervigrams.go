package akintest

import (
	"fmt"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
	"example.com/akin/features/cervigram"
	cervix "example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/phantom"
)

// CervigramRule is the configuration that admits every [Cervigram].
const CervigramRule = "\n[[cervigrams.rules]]\nwords = 'synthetic colposcopy'\nany_pixels = true\n"

// Cervigram returns a synthetic cervigram as a Secondary Capture object with new UIDs, and its marking.
// Each seed is another patient.
func Cervigram(seed int) (dicomio.Dataset, cervigram.Marking) {
	photograph, marking := cervix.New(uint64(seed))
	options := phantom.Options{
		PatientID:        fmt.Sprint("cervix-", seed),
		PatientName:      "Synthetic^Phantom",
		StudyDate:        "20240131",
		StudyDescription: "Synthetic colposcopy",
	}
	return phantom.WrapPhotograph(photograph, options), marking
}

// MarkingReport returns a report of a marking's os and outer outlines, as another program would write it, with labels
// in free text. It replaces predecessor, unless that is nil.
func MarkingReport(t testing.TB, image dicomio.Dataset, author string, m cervigram.Marking, predecessor []byte) []byte {
	t.Helper()
	content := sr.MeasurementReport[sr.PlanarGroup]{Title: sr.ImagingMeasurementReport, Observer: sr.Person{Name: author}}
	add := func(label string, points ...cervigram.Point) {
		group := sr.PlanarGroup{Findings: sr.Findings{TrackingID: label, TrackingUID: dicomio.NewUID()}}
		for _, p := range points {
			group.Region = append(group.Region, sr.Point(p))
		}
		content.Groups = append(content.Groups, group)
	}
	for _, region := range m.Regions {
		add(string(region.Type), region.Polygon...)
	}
	if m.OS != nil {
		add("External os", *m.OS)
	}
	d := sr.Document{Image: image, SeriesUID: dicomio.NewUID(), InstanceUID: dicomio.NewUID(), Content: content}
	if predecessor != nil {
		d.Predecessors = []sr.Reference{sr.ReferenceTo(Parse(t, predecessor))}
	}
	file, err := d.Encode()
	if err != nil {
		t.Fatalf("report about %s: %v", image.Text(tag.SOPInstanceUID), err)
	}
	return file
}
