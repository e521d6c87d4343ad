package header

import (
	"strings"
	"testing"

	"example.com/akin/features/irma"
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
			if got := new(Labeller).Label(Facts{BodyPartExamined: spelling}); got != irma.Unknown.WithAxis(irma.Anatomy, want) {
				t.Errorf("%q gives %s, want anatomy %s", spelling, got, want)
			}
		}
	}
}

func TestEverySpellingLeadsToADefinedTerm(t *testing.T) {
	for variant := range bodyPartSpellings {
		if fromBodyPart(variant, irma.NoSide).IsUnknown() {
			t.Errorf("body part %s leads nowhere", variant)
		}
	}
	for variant := range viewSpellings {
		if fromViewPosition(variant).IsUnknown() {
			t.Errorf("view %s leads nowhere", variant)
		}
	}
}

// If one label only refined another, a classifier would be free to call every hand a finger.
func TestUNIFESPBodyPartsAreDisjointClasses(t *testing.T) {
	parts := strings.Fields(`abdomen ankle cervical_spine chest clavicles elbow feet finger forearm hand hip knee
		lower_leg lumbar_spine pelvis shoulder sinus skull thigh thoracic_spine wrist`)
	for i, part := range parts {
		code := fromBodyPart(part, irma.NoSide)
		if back := fromBodyPart(irma.BodyPart(code), irma.NoSide); back != code {
			t.Errorf("%s is %s, which comes back as %s", part, code, back)
		}
		for _, other := range parts[:i] {
			if !code.Conflicts(fromBodyPart(other, irma.NoSide)) {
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
		name  string
		facts Facts
		want  string
	}{
		{"modality alone", Facts{Modality: "CR", Laterality: irma.Left}, "****-***-***-***"},
		{"attributes", Facts{BodyPartExamined: "HAND", ViewPosition: "PA", Laterality: irma.Left}, "****-11*-414-***"},
		{"LL on the trunk", Facts{BodyPartExamined: "CHEST", ViewPosition: "LL"}, "****-21*-500-***"},
		{"LL on a limb", Facts{BodyPartExamined: "KNEE", ViewPosition: "LL"}, "****-2**-940-***"},
		{"ribs", Facts{BodyPartExamined: "RIBS"}, "****-***-51*-***"},
		{"ribs on a side", Facts{BodyPartExamined: "RIBS", Laterality: irma.Right}, "****-***-514-***"},
		{"legacy codes", Facts{AnatomicRegions: region("T-04000", "SNM3", ""), ViewCodes: region("R-10226", "SRT", "")}, "****-41*-6**-***"},
		{"private code", Facts{AnatomicRegions: region("7", "99X", "Elbow")}, "****-***-44*-***"},
		{"number in another scheme", Facts{AnatomicRegions: region("85562004", "99X", "")}, "****-***-***-***"},
		{"finer code", Facts{BodyPartExamined: "CHEST", AnatomicRegions: region("51299004", "SCT", "")}, "****-***-511-***"},
		{"attributes disagree", Facts{BodyPartExamined: "KNEE", AnatomicRegions: region("70258002", "SCT", "")}, "****-***-9**-***"},
		{"rule outranks", Facts{SeriesDescription: "THORAX PA", BodyPartExamined: "ABDOMEN", ViewPosition: "AP"}, "1113-11*-500-000"},
		{"attribute refines", Facts{ProtocolName: "MÃO", BodyPartExamined: "FINGER", ViewPosition: "LAT"}, "****-2**-411-***"},
		{"rules disagree", Facts{StudyDescription: "mão e punho", BodyPartExamined: "HAND"}, "****-***-4**-***"},
		{"rule gains a side", Facts{StudyDescription: "punho", Laterality: irma.Right}, "****-***-422-***"},
		{"sides disagree", Facts{StudyDescription: "joelho esq", Laterality: irma.Right}, "****-***-94*-***"},
	} {
		if got := labeller.Label(c.facts).String(); got != c.want {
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
