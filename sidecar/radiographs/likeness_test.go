package radiographs

import (
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/features/witness"
	"example.com/akin/sidecar/radiographs/header"
	"example.com/akin/sidecar/record"
)

// tagged returns an image whose pixels are sure of an anatomy, and whose header says that it is on the left.
func tagged(anatomy, description string) *record.Instance {
	const sure = 0.99
	code := irma.Unknown.WithAxis(irma.Anatomy, anatomy)
	judgement := record.Judgement{Code: code, Evident: code, Confidence: sure, Axes: [4]float64{sure, sure, sure, sure}}
	h := record.Header{Laterality: irma.Left, SeriesDescription: description}
	tagging := Weigh(record.Tagging{Judgement: &judgement}, h, irma.Unknown, new(witness.Trust), new(header.Labeller))
	return &record.Instance{Header: h, Tagging: tagging}
}

func TestASideThatIsInDoubtIsNotTheSameSide(t *testing.T) {
	r := &Radiographs{parts: Parts{Labeller: new(header.Labeller)}}
	for _, c := range []struct {
		name           string
		present, prior *record.Instance
		want           Likeness
	}{
		{"two left knees", tagged("942", "Knee"), tagged("942", "Knee"), Same},
		{"the pixels show a right knee", tagged("942", "Knee"), tagged("943", "Knee"), Unstated},
		{"two left thighs", tagged("95", "Femur"), tagged("95", "Femur"), Same},
		{"the description names the right thigh", tagged("95", "Femur"), tagged("95", "Femur right"), Unstated},
	} {
		if got := r.compareSides(c.present, c.prior); got != c.want {
			t.Errorf("%s: the likeness is %d, want %d", c.name, got, c.want)
		}
	}
}
