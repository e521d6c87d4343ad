package uses

import (
	"slices"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func TestPriorsStayWithinTheCallersArchivesAndAreAudited(t *testing.T) {
	present := radiograph(1, "4711", "20250601")
	lateral := radiograph(2, "4711", "20250601")
	lateral.Copy(present, tag.StudyInstanceUID)
	inNorth := radiograph(3, "4711", "20230101")
	inSouth := radiograph(4, "4711", "20240101")
	a := serveFolders(t, "", map[string][]dicomio.Dataset{"north": {present, lateral, inNorth}, "south": {inSouth}})
	for _, ds := range []dicomio.Dataset{present, inNorth, inSouth} {
		a.Run("correct", akintest.UID(ds), "left knee AP")
	}
	route := "GET " + api.Prefix + "/instances/" + akintest.UID(present) + "/priors"

	everything := akintest.RunJSON[api.Priors](a, "priors", akintest.UID(present))
	if everything.Total != 2 || everything.Priors[0].SOPInstanceUID != akintest.UID(inSouth) {
		t.Errorf("the administrator gets %+v", everything)
	}

	answer := a.As(newToken(a, "northern", "--archive", "north"), route, nil)
	found := akintest.Decode[api.Priors](t, answer.Body)
	if found.Total != 1 || found.Priors[0].SOPInstanceUID != akintest.UID(inNorth) || !found.Priors[0].Like {
		t.Errorf("a reader of one archive gets the priors %+v", found.Priors)
	}
	if len(found.Study) != 1 || found.Study[0].SOPInstanceUID != akintest.UID(lateral) {
		t.Errorf("the rest of the study is %+v", found.Study)
	}
	if strings.Contains(string(answer.Body), "Phantom") {
		t.Error("a reader without the grant gets the name")
	}

	var logged []string
	for _, image := range auditEntries(a, "northern", "list-priors")[0].Images {
		logged = append(logged, image.SOPInstanceUID)
	}
	shown := []string{akintest.UID(present), akintest.UID(lateral), akintest.UID(inNorth)}
	slices.Sort(logged)
	slices.Sort(shown)
	if !slices.Equal(logged, shown) {
		t.Errorf("the audit log has %q, want %q", logged, shown)
	}
}
