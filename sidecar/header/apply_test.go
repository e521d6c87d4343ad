package header

import (
	"math/rand/v2"
	"testing"

	"example.com/akin/features/irma"
)

func TestApply(t *testing.T) {
	for _, c := range []struct {
		name, pixel string
		facts       Facts
		want        string
	}{
		{"no header", "1121-4a0-414-700", Facts{}, "11**-4**-41*-700"},
		{"mirrored hand", "1121-110-414-700", Facts{Modality: "CR", Laterality: irma.Right}, "1111-110-415-700"},
		{"hand or finger", "1121-110-41*-700", Facts{Modality: "CR", Laterality: irma.Right}, "1111-110-41*-700"},
		{"named hand", "1121-110-41*-700", Facts{Modality: "CR", Laterality: irma.Right, BodyPartExamined: "HAND"}, "1111-110-415-700"},
		{"wrong body part", "1121-110-41*-700", Facts{Modality: "CR", Laterality: irma.Right, BodyPartExamined: "KNEE"}, "1111-110-41*-700"},
		{"breast", "1124-310-620-625", Facts{Modality: "MG"}, "1114-310-6**-625"},
		{"fourth digit", "112d-121-500-000", Facts{Modality: "DX"}, "111e-121-500-000"},
		{"film", "111e-121-500-000", Facts{ConversionType: "DF"}, "112d-121-500-000"},
		{"lateral", "1123-211-500-000", Facts{Modality: "CR", ViewPosition: "RL"}, "1113-221-500-000"},
		{"laterality is no view", "1123-211-500-000", Facts{Modality: "CR", Laterality: irma.Left}, "1113-2**-500-000"},
		{"views disagree", "1123-211-500-000", Facts{ViewPosition: "LL", ViewCodes: []irma.Concept{{Meaning: "right lateral"}}}, "11**-2**-500-000"},
		{"LL on a limb", "1121-2**-94*-700", Facts{ViewPosition: "LL"}, "11**-2**-94*-700"},
		{"learned from headers", "****-11*-500-***", Facts{Modality: "DX", ViewPosition: "AP"}, "111*-11*-500-***"},
		{"abstention", "****-***-***-***", Facts{Modality: "CR", BodyPartExamined: "HAND", Laterality: irma.Left}, "****-***-***-***"},
	} {
		if got := Apply(irma.MustParseCode(c.pixel), c.facts).String(); got != c.want {
			t.Errorf("%s: %s gives %s, want %s", c.name, c.pixel, got, c.want)
		}
	}
}

func TestSideOfThePixelsNeverReachesTheRecord(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	value := func() string {
		const digits = "00111222334445566789abcgh"
		return string([]byte{digits[random.IntN(len(digits))], digits[random.IntN(len(digits))], digits[random.IntN(len(digits))]})[:random.IntN(4)]
	}
	for range 20000 {
		pixel := irma.MustParseCode("1121-***-***-700").WithAxis(irma.Direction, value()).WithAxis(irma.Anatomy, value())
		if bare := Apply(pixel, Facts{}); bare != bare.WithoutSide() {
			t.Fatalf("%s gives %s with no header", pixel, bare)
		}
		f := Facts{
			Laterality:       irma.Side(pick("", "L", "R")),
			ViewPosition:     pick("", "AP", "LL", "RL", "LAO", "RAO"),
			BodyPartExamined: pick("", "HAND", "RIB", "BREAST"),
		}
		got := Apply(pixel, f)
		if got.Side() != irma.NoSide && got.Side() != f.Laterality {
			t.Fatalf("%s gives %s with %+v", pixel, got, f)
		}
		if sided := got[irma.Direction] != got.WithoutSide()[irma.Direction]; sided && irma.ViewPosition(got) != f.ViewPosition {
			t.Fatalf("%s gives %s with %+v", pixel, got, f)
		}
		if again := Apply(got, f); again != got {
			t.Fatalf("%s gives %s, then %s with %+v", pixel, got, again, f)
		}
	}
}
