package header

import (
	"strings"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

func TestBodyPartSpellings(t *testing.T) {
	for want, spellings := range map[string]string{
		"31*": "CSPINE,C-SPINE,C_SPINE,c spine,CERVICAL_SPINE",
		"330": "LSPINE,L SPINE,LSSPINE,Lumbar spine",
		"500": "CHEST,THORAX,PORT CHEST,LUNGS",
		"511": "CLAVICLE,CLAVICLES",
		"910": "FOOT,FEET,LT FOOT",
		"93*": "LOWERLEG,LOWER_LEG,LEG,TIBIA,TIB/FIB",
		"95*": "FEMUR,THIGH",
		"96*": "HIP,HIPS,HIP_JOINT",
		"217": "SINUS,SINUSES",
		"***": ",EXTREMITY,OTHERS,NECK,CERVIX,S,JOINT,LEFT,CHEST\\ABDOMEN",
	} {
		for spelling := range strings.SplitSeq(spellings, ",") {
			got := new(Labeller).Label(record.Header{BodyPartExamined: spelling})
			if got != irma.Unknown.WithAxis(irma.Anatomy, want) {
				t.Errorf("%q gives %s, want anatomy %s", spelling, got, want)
			}
		}
	}
}

func labelOfBodyPart(value string) irma.Code {
	return new(Labeller).Label(record.Header{BodyPartExamined: value})
}

// If one label only refined another, a classifier would be free to call every hand a finger.
func TestUNIFESPBodyPartsAreDisjointClasses(t *testing.T) {
	parts := strings.Fields(`abdomen ankle cervical_spine chest clavicles elbow feet finger forearm hand hip knee
		lower_leg lumbar_spine pelvis shoulder sinus skull thigh thoracic_spine wrist`)
	for i, part := range parts {
		code := labelOfBodyPart(part)
		if back := labelOfBodyPart(irma.BodyPart(code)); back != code {
			t.Errorf("%s is %s, which comes back as %s", part, code, back)
		}
		for _, other := range parts[:i] {
			if !code.Conflicts(labelOfBodyPart(other)) {
				t.Errorf("%s and %s are not told apart", part, other)
			}
		}
	}
}

func TestLabel(t *testing.T) {
	labeller, err := NewLabeller([]Rule{
		{Match: `^thorax pa`, Code: "1113-11-500-000"},
		{Match: `mão`, Code: "*-*-41"},
		{Match: `punho`, Code: "*-*-42"},
		{Match: `joelho esq`, Code: "*-*-942"},
	})
	if err != nil {
		t.Fatal(err)
	}
	region := func(value, scheme, meaning string) []irma.Concept {
		return []irma.Concept{{Value: value, Scheme: scheme, Meaning: meaning}}
	}
	for _, c := range []struct {
		name   string
		header record.Header
		want   string
	}{
		{"modality alone", record.Header{Modality: "CR", Laterality: irma.Left}, "****-***-***-***"},
		{
			"attributes",
			record.Header{BodyPartExamined: "HAND", ViewPosition: "PA", Laterality: irma.Left},
			"****-11*-414-***",
		},
		{"LL on the trunk", record.Header{BodyPartExamined: "CHEST", ViewPosition: "LL"}, "****-21*-500-***"},
		{"LL on a limb", record.Header{BodyPartExamined: "KNEE", ViewPosition: "LL"}, "****-2**-940-***"},
		{"ribs", record.Header{BodyPartExamined: "RIBS"}, "****-***-51*-***"},
		{"ribs on a side", record.Header{BodyPartExamined: "RIBS", Laterality: irma.Right}, "****-***-514-***"},
		{
			"legacy codes",
			record.Header{AnatomicRegions: region("T-04000", "SNM3", ""), ViewCodes: region("R-10226", "SRT", "")},
			"****-41*-6**-***",
		},
		{"private code", record.Header{AnatomicRegions: region("7", "99X", "Elbow")}, "****-***-44*-***"},
		{"number in another scheme", record.Header{AnatomicRegions: region("85562004", "99X", "")}, "****-***-***-***"},
		{
			"finer code",
			record.Header{BodyPartExamined: "CHEST", AnatomicRegions: region("51299004", "SCT", "")},
			"****-***-511-***",
		},
		{
			"attributes disagree",
			record.Header{BodyPartExamined: "KNEE", AnatomicRegions: region("70258002", "SCT", "")},
			"****-***-9**-***",
		},
		{
			"rule outranks",
			record.Header{SeriesDescription: "THORAX PA", BodyPartExamined: "ABDOMEN", ViewPosition: "AP"},
			"1113-11*-500-000",
		},
		{
			"attribute refines",
			record.Header{ProtocolName: "MÃO", BodyPartExamined: "FINGER", ViewPosition: "LAT"},
			"****-2**-411-***",
		},
		{"rules disagree", record.Header{StudyDescription: "mão e punho", BodyPartExamined: "HAND"}, "****-***-4**-***"},
		{"rule gains a side", record.Header{StudyDescription: "punho", Laterality: irma.Right}, "****-***-422-***"},
		{"sides disagree", record.Header{StudyDescription: "joelho esq", Laterality: irma.Right}, "****-***-94*-***"},
	} {
		if got := labeller.Label(c.header).String(); got != c.want {
			t.Errorf("%s: %s, want %s", c.name, got, c.want)
		}
	}
}

func TestBadRuleIsNamed(t *testing.T) {
	for cause, rule := range map[string]Rule{
		"missing closing":   {Match: "(hand", Code: "*-*-41"},
		"empty description": {Match: "hand|", Code: "*-*-41"},
		"states nothing":    {Match: "hand"},
		"anatomy axis":      {Match: "hand", Code: "*-*-4100"},
	} {
		_, err := NewLabeller([]Rule{{Match: "knee", Code: "*-*-94"}, rule})
		if err == nil || !strings.Contains(err.Error(), "rule 2") || !strings.Contains(err.Error(), cause) {
			t.Errorf("%v; want %q", err, cause)
		}
	}
}

func TestAnAbbreviatedViewMustFitTheBodyPartOfTheHeader(t *testing.T) {
	for part, want := range map[string]string{"BREAST": "31*", "": "31*", "FOOT": "***"} {
		label := new(Labeller).Label(record.Header{BodyPartExamined: part, SeriesDescription: "CC"})
		if got := label.Axis(irma.Direction); got != want {
			t.Errorf("CC beside %q is the view %s, want %s", part, got, want)
		}
	}
}
