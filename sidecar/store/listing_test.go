package store

import (
	"fmt"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/search"
)

// filteredSelections each pick the old image of [checkOldMatchIsListed], and no other.
var filteredSelections = []Selection{
	{Filter: search.Filter{Modalities: []string{"MG"}}},
	{Filter: search.Filter{Modalities: []string{"MG", "RG"}}},
	{Filter: search.Filter{Code: irma.MustParseCode("****-***-5**-***")}},
	{Filter: search.Filter{To: "20101231"}},
	{Filter: search.Filter{From: "20100101", To: "20101231"}},
	{Below: new(0.5)},
	{Stale: &Versions{Model: "site-2"}},
	{Stale: &Versions{Encoder: "new"}},
	{Stale: &Versions{}},
}

// addRows writes radiographs that pass none of [filteredSelections].
func addRows(t testing.TB, s *Store, n int) {
	err := s.exec(t.Context(), fmt.Sprintf(`WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)
		INSERT INTO instances (archive, sop_instance_uid, study_instance_uid, archive_id, kind, modality, study_date, patient,
			code, confidence, disputed, corrected, model, encoder, signature_version, search_key)
		SELECT 'main', '2.' || n, '3.' || n, '', 'radiograph', 'CR', '20240131', '', '1111-110-414-700', 0.9, FALSE, FALSE, 'site-2', 'new', %d, $1
		FROM numbers`, n, radiograph.SignatureVersion), make([]byte, len(radiograph.Key{})))
	if err != nil {
		t.Fatal(err)
	}
}

func checkOldMatchIsListed(t *testing.T, s *Store) {
	ctx := t.Context()
	old := &Instance{
		Archive: "main", Kind: intake.Radiograph, Modality: "MG", StudyDate: "20100615", Encoder: "old",
		Tagging: &Tagging{Model: "site-1", Code: irma.MustParseCode("1111-110-500-000"), PixelCode: irma.Unknown, Confidence: 0.25},
	}
	must(t, s.Update(ctx, func(tx *Tx) error { return tx.Save(ctx, old, Signature{}) }))
	addRows(t, s, recentRows+10)
	must(t, s.exec(ctx, `INSERT INTO records SELECT id, '{}' FROM instances WHERE id > 1`))
	for _, selection := range filteredSelections {
		found, err := s.Instances(ctx, selection, 50)
		if err != nil || len(found) != 1 || found[0].ID != old.ID {
			t.Errorf("%+v: %d found, %v", selection, len(found), err)
		}
		selection.Archives = []string{"other"}
		expect(t, count(s.Instances(ctx, selection, 50)), 0)
	}
	var listed int
	must(t, s.Pages(ctx, Selection{Filter: search.Filter{From: "20100101"}}, func(page []*Instance) error {
		listed += len(page)
		return nil
	}))
	expect(t, listed, recentRows+11)
}

func TestFilteredListReachesBeyondTheRecentRows(t *testing.T) {
	t.Run("SQLite", func(t *testing.T) { checkOldMatchIsListed(t, openSQLite(t)) })
	t.Run("PostgreSQL", func(t *testing.T) {
		s := openPostgres(t, testrig.StartPostgres(t).URL)
		must(t, s.exec(t.Context(), `ALTER TABLE instances DISABLE TRIGGER follow_key`)) // the graph is slow to build
		checkOldMatchIsListed(t, s)
	})
}
