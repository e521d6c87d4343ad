package main

import (
	"encoding/csv"
	"fmt"
	"image"
	"os"
	"strconv"
	"testing"

	"example.com/akin/dicomio"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/ingest/intake"
)

// lastTuningFold is the last of the folds on which settings were chosen.
const lastTuningFold = 2

// knee is a radiograph with its Kellgren–Lawrence grade, from 0 to 4.
type knee struct {
	picture     *image.Gray
	uid         string
	patient     string
	grade, fold int
}

// readKnees reads the data set, and gives each knee a new UID.
func readKnees(t testing.TB) (knees []knee) {
	file, err := os.Open(testrig.Data(t, "knee", "labels.csv"))
	rig.Check(t, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	rig.Check(t, err)
	// The columns are file, patient, grade and fold.
	for _, row := range rows[1:] {
		img, err := intake.Load(testrig.Data(t, "knee", row[0]))
		rig.Check(t, err)
		k := knee{picture: img.Grey, uid: dicomio.NewUID(), patient: row[1]}
		k.grade, err = strconv.Atoi(row[2])
		rig.Check(t, err)
		k.fold, err = strconv.Atoi(row[3])
		rig.Check(t, err)
		knees = append(knees, k)
	}
	return knees
}

// site is a server whose catalogue has some knees.
type site struct {
	*akintest.Akin
	t      testing.TB
	knees  []knee
	grades map[string]int
}

// serve imports knees whose headers have only a patient ID, and starts a server.
func serve(t testing.TB, knees []knee) *site {
	s := &site{Akin: akintest.Install(t, fmt.Sprintf("encoder = %q", *encoder)), t: t, knees: knees}
	s.grades = map[string]int{}
	folder := t.TempDir()
	for _, k := range knees {
		object := phantom.Wrap(k.picture, phantom.Options{InstanceUID: k.uid, PatientID: k.patient})
		testrig.WriteFile(t, folder, k.uid+".dcm", akintest.Encode(t, object))
		s.grades[k.uid] = k.grade
	}
	s.Run("import", folder)
	s.Start()
	return s
}

// similar returns the UIDs of a stored knee's results. They are of other patients.
func (s *site) similar(query knee, parameters string) (uids []string) {
	route := "GET /instances/" + query.uid + "/similar?" + parameters
	for _, result := range akintest.Call[api.Results](s.Akin, route, nil).Results {
		uids = append(uids, result.SOPInstanceUID)
	}
	return uids
}
