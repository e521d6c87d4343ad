package report_test

import (
	"image"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/outbox/report"
	"example.com/akin/sidecar/record"
)

// wordyImage has a description that does not fit, in characters of several bytes and with some that are forbidden.
var wordyImage = report.ImageName{
	Numbers:           record.Numbers{Series: "2", Instance: "1"},
	SeriesDescription: "胸部\\正面\n" + strings.Repeat("é", 50),
}

func marking(t *testing.T, author string) report.Marking {
	t.Helper()
	photograph, drawn := akintest.Cervigram(1)
	columns, _ := photograph.Int(tag.Columns)
	rows, _ := photograph.Int(tag.Rows)
	content, err := report.NewMarking(author, drawn, image.Pt(columns, rows), report.OnlyFrame)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestSeriesDescriptionNamesTheImageTheVersionAndTheStatement(t *testing.T) {
	thorax := report.ImageName{Numbers: record.Numbers{Series: "2", Instance: "1"}, SeriesDescription: "Thorax"}
	chest := byModel("1113-110-500-000")
	withdrawal := report.Withdrawal{Of: record.TagTopic}
	for _, c := range []struct {
		content report.Content
		image   report.ImageName
		start   string
	}{
		{content: chest, image: thorax, start: "Akin S2/I1 v3: Chest Frontal PA;"},
		{content: byModel("1111-120-452-700"), image: thorax, start: "Akin S2/I1 v3: Right Humerus (Upper Arm) Frontal;"},
		{content: chest, start: "Akin UID.."},
		{content: marking(t, "Osei^Ama"), image: thorax, start: "Akin S2/I1 v3: marking by Osei Ama [Thorax]"},
		{content: marking(t, strings.Repeat("山", 21)), image: thorax, start: "Akin S2/I1 v3: marking by 山"},
		{content: marking(t, "Osei"), image: wordyImage, start: "Akin S2/I1 v3: marking by Osei [胸部 正"},
		{content: withdrawal, image: thorax, start: "Akin S2/I1 v3: withdrawn tag;"},
	} {
		ds := akintest.Parse(t, write(t, c.content, report.Readable, report.Place{Image: c.image, Number: 3}))
		got := ds.Text(tag.SeriesDescription)
		if !strings.HasPrefix(got, c.start) || !strings.HasSuffix(got, "; not diagnosis") {
			t.Errorf("got %q, want it to start with %q", got, c.start)
		}
		if len(got) > 64 || !utf8.ValidString(got) {
			t.Errorf("%q is no valid description", got)
		}
		if place := report.PlaceOf(ds); place.Number != 3 || place.Image != c.image {
			t.Errorf("%q reads back as %+v", got, place)
		}
		if found := report.Read(ds, nil); found == nil || found.Statement != c.content.Statement() {
			t.Errorf("%q reads back as %+v", got, found)
		}
	}
}
