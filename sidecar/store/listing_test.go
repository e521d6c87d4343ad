package store

import (
	"fmt"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/radiographs/index"
	"example.com/akin/sidecar/record"
)

// filteredSelections each pick the [oldMatch], and none of the rows that [addRecentRows] writes.
var filteredSelections = []record.Selection{
	{Filter: record.Filter{Header: modalities("MG")}},
	{Filter: record.Filter{Header: modalities("MG", "RG")}},
	{Filter: record.Filter{Code: irma.MustParseCode("****-***-5**-***")}},
	{Filter: record.Filter{To: "20101231"}},
	{Filter: record.Filter{From: "20100101", To: "20101231"}},
	{Filter: record.Filter{Header: map[string][]string{record.StationAttribute: {"ROOM 1"}}}},
	{Filter: record.Filter{Header: map[string][]string{record.SexAttribute: {"F"}}}},
	{Filter: record.Filter{Name: record.ParseNameQuery("anna müller")}},
	{Filter: record.Filter{Age: &record.Range[int]{Min: 40, Max: 60}}},
	{Filter: record.Filter{Confidence: &record.Range[float64]{Max: 0.5}}},
	{Filter: record.Filter{Flaws: record.EmptyHeader}},
	{Filter: record.Filter{Confusion: "ViewPosition|AP|LL"}},
	{Below: new(0.5)},
	{OutdatedRadiographs: &record.Versions{Model: "site-2"}},
	{OutdatedRadiographs: &record.Versions{Encoder: "new"}},
	{OutdatedRadiographs: &record.Versions{}},
}

func oldMatch() *record.Instance {
	return &record.Instance{
		Archive:    "main",
		Kind:       record.Radiograph,
		Modality:   "MG",
		StudyDate:  "20100615",
		Encoder:    "old",
		Patient:    record.Patient{Name: "Mueller^Anna"},
		Attributes: map[string]string{record.StationAttribute: "ROOM 1", record.SexAttribute: "F", "age": "054Y"},
		Tagging: &record.Tagging{
			Model:      "site-1",
			Code:       irma.MustParseCode("1111-110-500-000"),
			PixelCode:  irma.Unknown,
			Confidence: 0.25,

			Contradictions: []record.Contradiction{{Attribute: "ViewPosition", Header: "LL", Pixels: "AP"}},
		},
	}
}

// addRecentRows writes n radiographs at once, in a store that has one instance.
func addRecentRows(t *testing.T, s *Store, n int) {
	ctx := t.Context()
	if isPostgres(s) {
		// The graph of keys is slow to build, and lists do not use it.
		must(t, s.exec(ctx, `ALTER TABLE instances DISABLE TRIGGER follow_key`))
	}
	const template = `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)
		INSERT INTO instances (
			archive, sop_instance_uid, study_instance_uid, archive_id, kind, modality, study_date, patient,
			code, confidence, disputed, corrected, model, encoder, signature_version, search_key)
		SELECT 'main', '2.' || n, '3.' || n, '', 'radiograph', 'CR', '20240131', '',
			'1111-110-414-700', 0.9, FALSE, FALSE, 'site-2', 'new', %d, $1
		FROM numbers`
	var key radiograph.Key
	must(t, s.exec(ctx, fmt.Sprintf(template, n, radiograph.SignatureVersion), key[:]))
	must(t, s.exec(ctx, `INSERT INTO records SELECT id, '{}' FROM instances WHERE id > 1`))
}

func TestFilteredListReachesBeyondTheRecentRows(t *testing.T) {
	inBothDatabases(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		old := oldMatch()
		saveInstance(t, s, old, nil)
		addRecentRows(t, s, recentRows+10)
		inMemory, err := index.Build(func(put func(record.Facets, *radiograph.Key)) error {
			return s.RadiographKeys(ctx, put)
		})
		must(t, err)

		for _, selection := range filteredSelections {
			found, err := s.Instances(ctx, selection, 50)
			must(t, err)
			if len(found) != 1 || found[0].ID != old.ID {
				t.Errorf("%+v: found %v, want only %d", selection, idsOf(found), old.ID)
			}
			byIndex, err := s.InstancesUsing(ctx, inMemory, selection, 50)
			expect(t, got(idsOf(byIndex), err), []int64{old.ID})
			expect(t, got(s.CountUpTo(ctx, selection, 50)), 1)
			selection.Archives = []string{"other"}
			expect(t, got(s.CountUpTo(ctx, selection, 50)), 0)
			expect(t, count(s.Instances(ctx, selection, 50)), 0)
		}

		var listed int
		all := record.Selection{Filter: record.Filter{From: "20100101"}}
		must(t, s.Pages(ctx, all, func(page []*record.Instance) error {
			listed += len(page)
			return nil
		}))
		expect(t, listed, recentRows+11)
		expect(t, got(s.CountUpTo(ctx, all, 50)), 50)
		expect(t, got(s.CountUpTo(ctx, all, 2*recentRows)), listed)
	})
}
