package header

import (
	"math/rand/v2"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

func TestApply(t *testing.T) {
	for _, c := range []struct {
		name, pixel string
		header      record.Header
		want        string
	}{
		{"no header", "1121-4a0-414-700", record.Header{}, "11**-4**-41*-700"},
		{"mirrored hand", "1121-110-414-700", record.Header{Modality: "CR", Laterality: irma.Right}, "1111-110-415-700"},
		{"hand or finger", "1121-110-41*-700", record.Header{Modality: "CR", Laterality: irma.Right}, "1111-110-41*-700"},
		{
			"named hand",
			"1121-110-41*-700",
			record.Header{Modality: "CR", Laterality: irma.Right, BodyPartExamined: "HAND"},
			"1111-110-415-700",
		},
		{
			"wrong body part",
			"1121-110-41*-700",
			record.Header{Modality: "CR", Laterality: irma.Right, BodyPartExamined: "KNEE"},
			"1111-110-41*-700",
		},
		{"breast", "1124-310-620-625", record.Header{Modality: "MG"}, "1114-310-6**-625"},
		{"fourth digit", "112d-121-500-000", record.Header{Modality: "DX"}, "111e-121-500-000"},
		{"film", "111e-121-500-000", record.Header{ConversionType: "DF"}, "112d-121-500-000"},
		{"lateral", "1123-211-500-000", record.Header{Modality: "CR", ViewPosition: "RL"}, "1113-221-500-000"},
		{
			"laterality is no view",
			"1123-211-500-000",
			record.Header{Modality: "CR", Laterality: irma.Left},
			"1113-2**-500-000",
		},
		{
			"views disagree",
			"1123-211-500-000",
			record.Header{ViewPosition: "LL", ViewCodes: []irma.Concept{{Meaning: "right lateral"}}},
			"11**-2**-500-000",
		},
		{"LL on a limb", "1121-2**-94*-700", record.Header{ViewPosition: "LL"}, "11**-2**-94*-700"},
		{"learned from headers", "****-11*-500-***", record.Header{Modality: "DX", ViewPosition: "AP"}, "111*-11*-500-***"},
		{
			"abstention",
			"****-***-***-***",
			record.Header{Modality: "CR", BodyPartExamined: "HAND", Laterality: irma.Left},
			"****-***-***-***",
		},
	} {
		got := Apply(irma.MustParseCode(c.pixel), c.header).String()
		if got != c.want {
			t.Errorf("%s: %s gives %s, want %s", c.name, c.pixel, got, c.want)
		}
	}
}

func TestSideOfThePixelsNeverReachesTheRecord(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	value := func() string {
		const digits = "00111222334445566789abcgh"
		var axis [3]byte
		for i := range axis {
			axis[i] = digits[random.IntN(len(digits))]
		}
		return string(axis[:random.IntN(len(axis)+1)])
	}
	for range 20000 {
		pixel := irma.MustParseCode("1121-***-***-700").WithAxis(irma.Direction, value()).WithAxis(irma.Anatomy, value())
		bare := Apply(pixel, record.Header{})
		if bare != bare.WithoutSide() {
			t.Fatalf("%s gives %s with no header", pixel, bare)
		}
		h := record.Header{
			Laterality:       irma.Side(pick("", "L", "R")),
			ViewPosition:     pick("", "AP", "LL", "RL", "LAO", "RAO"),
			BodyPartExamined: pick("", "HAND", "RIB", "BREAST"),
		}
		got := Apply(pixel, h)
		if got.Side() != irma.NoSide && got.Side() != h.Laterality {
			t.Fatalf("%s gives %s with %+v", pixel, got, h)
		}
		viewHasASide := got[irma.Direction] != got.WithoutSide()[irma.Direction]
		if viewHasASide && irma.ViewPosition(got) != h.ViewPosition {
			t.Fatalf("%s gives %s with %+v", pixel, got, h)
		}
		if again := Apply(got, h); again != got {
			t.Fatalf("%s gives %s, then %s with %+v", pixel, got, again, h)
		}
	}
}
