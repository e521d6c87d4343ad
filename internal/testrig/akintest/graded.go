package akintest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/api"
)

// GradedKnee is the file of a phantom that shows a grade.
type GradedKnee struct {
	Path, UID, Patient string
	Grade              int
}

// WriteGradedKnees writes so many phantoms into a folder, each of another patient. Their grades rise in turn from 0.
func (a *Akin) WriteGradedKnees(folder string, count int) []GradedKnee {
	kind := phantom.Kinds[slices.IndexFunc(phantom.Kinds, func(k phantom.Kind) bool { return k.Name == "knee" })]
	knees := make([]GradedKnee, count)
	for n := range knees {
		knee := GradedKnee{Patient: fmt.Sprint("K", n), Grade: n % phantom.Grades}
		options := kind.Options()
		options.PatientID = knee.Patient
		object := phantom.Wrap(phantom.DrawGraded(kind, uint64(n), knee.Grade), options)
		knee.UID = UID(object)
		knee.Path = testrig.WriteFile(a.t, folder, knee.Patient+".dcm", Encode(a.t, object))
		knees[n] = knee
	}
	return knees
}

// GiveGrades gives indexed knees the finding grade, and the finding noise, which says nothing.
func (a *Akin) GiveGrades(knees []GradedKnee) {
	var table strings.Builder
	table.WriteString("sop_instance_uid,grade,noise\n")
	for n, knee := range knees {
		fmt.Fprintf(&table, "%s,%d,%d\n", knee.UID, knee.Grade, n/phantom.Grades%2)
	}
	a.Run("findings", testrig.WriteFile(a.t, a.Dir, "grades.csv", []byte(table.String())))
}

// OnceLearnt repeats a search, such as "GET /instances/1.2/similar?like=grade", while its ranking is being learnt.
func (a *Akin) OnceLearnt(route string) (answer Answer) {
	a.t.Helper()
	testrig.Eventually(a.t, "the ranking to be learnt", func() bool {
		answer = a.Try(route, nil)
		return answer.Status != http.StatusConflict
	})
	return answer
}

// RankedBy is [Akin.OnceLearnt] for a ranking that must be offered.
func (a *Akin) RankedBy(route string) api.Results {
	a.t.Helper()
	answer := a.OnceLearnt(route)
	if answer.Status != http.StatusOK {
		a.t.Fatalf("%s: %d %s", route, answer.Status, answer.Body)
	}
	return Decode[api.Results](a.t, answer.Body)
}
