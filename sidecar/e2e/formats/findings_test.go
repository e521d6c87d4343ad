package formats

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/store"
)

// findingsOfSchema18 gives each cervigram the findings that version 3 would have stored.
const findingsOfSchema18 = `
	INSERT INTO work (archive, pixels, patient, study, image_uid, topic, act, last_patient, last_seen)
	SELECT archive, pixels, patient, study_instance_uid, sop_instance_uid, 'findings',
		'{"by":"ann","at":"2099-01-01T00:00:00Z","findings":{"histology":"AIS","swede_score":9}}', patient, 0
	FROM instances WHERE kind = 'cervigram';
	UPDATE instances SET last_work = (SELECT MAX(id) FROM work WHERE pixels = instances.pixels) WHERE kind = 'cervigram'`

func TestACervigramsStoredFindingsBecomeNamedOnes(t *testing.T) {
	a := akintest.Install(t, "[learning]\nautomatic = false\n")
	must(t, os.CopyFS(a.Data(), os.DirFS(filepath.Join("testdata", "3", "data"))))
	db, err := sql.Open("sqlite", filepath.Join(a.Data(), store.FileName))
	must(t, err)
	_, err = db.ExecContext(t.Context(), findingsOfSchema18)
	must(t, err)
	must(t, db.Close())

	a.Start()
	testrig.Eventually(t, "a filter to find the cervigram", func() bool {
		page := akintest.Call[api.Records](a, "GET /instances?finding=histology%3Dais,swede_score%3E8", nil)
		return len(page.Instances) == 1 && page.Instances[0].Cervigram.Findings.Histology == "AIS"
	})
}
