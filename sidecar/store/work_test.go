package store

import (
	"context"
	"database/sql"
	"image"
	"path/filepath"
	"testing"

	"example.com/akin/features/cervigram"
	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/record"
)

// workOfSchema9 hangs every sort of people's work on two records, as that schema did.
const workOfSchema9 = `
	INSERT INTO instances (id, archive, sop_instance_uid, study_instance_uid, archive_id, kind, modality, study_date,
		patient, code, confidence, disputed, corrected, model, encoder, signature_version, search_key)
	VALUES (7, 'main', 'x', '1', '', 'radiograph', '', '', 'P', '1111-110-414-700', 1, FALSE, TRUE, '', '', 0, ''),
		(8, 'main', 'c', '2', '', 'cervigram', '', '', 'P', '', 0, FALSE, FALSE, '', '', 0, '');
	INSERT INTO records VALUES
		(7, '{"pixels":"hand","source":"odd\u0000",
			"correction":{"code":"1111-110-414-700","by":"Jörg","at":"2026-01-02T03:04:05Z"}}'),
		(8, '{"pixels":"cervix","indexed_at":"2026-01-01T00:00:00Z"}');
	INSERT INTO cervigrams VALUES (8, TRUE, 1, '', '', '{"stage":"iodine","stage_by":"ann","findings":{"note":"\"CIN3\""}}');
	INSERT INTO markings (instance, author, object_uid, proposal, record, signature) VALUES
		(8, 'ann', '', FALSE,
			'{"author":"ann","size":{"X":9,"Y":8},"marking":{"os":[1,2]},"updated_at":"2026-01-03T00:00:00Z"}', ''),
		(8, 'a program', '3.1', FALSE, '{}', '');
	INSERT INTO drawings VALUES ('main', '3.2', 'c', '', '', TRUE, '{}', 0);
	INSERT INTO reports (archive, image_uid, patient, topic, statement, study_instance_uid, series_instance_uid,
		sop_instance_uid, sop_class_uid, predecessor_uid, object, state, attempts, error, due_at, created_at)
	VALUES ('main', 'x', '', 'irma', '1111-110-414-700', '', '', '9.3', '', '9.0', '', 'sent', 0, '', 0, 0)`

func addWorkOfSchema9(t *testing.T, driver, source string) {
	db, err := sql.Open(driver, source)
	must(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), workOfSchema9)
	must(t, err)
}

func checkUpgradedWork(t *testing.T, s *Store) {
	ctx := t.Context()
	ofHand, err := s.History(ctx, "main", "hand")
	must(t, err)
	correction := ofHand.InForce(record.TagTopic)
	expect(t, []any{correction.By, correction.Code.String(), correction.At.Day()}, []any{"Jörg", "1111-110-414-700", 2})
	radiograph, err := s.InstanceByID(ctx, 7)
	must(t, err)
	expect(t, radiograph.LastWork, correction.ID)
	report := latestReport(t, s.Queries, "x", record.TagTopic)
	expect(t, report.Statement, record.TagStatement("1111-110-414-700", "Jörg"))
	expect(t, report.Predecessors, []string{"9.0"})

	ofCervix, err := s.History(ctx, "main", "cervix")
	must(t, err)
	expect(t, len(ofCervix), 4)
	expect(t, *ofCervix.InForce(record.StageTopic).Stage, cervigram.Iodine)
	expect(t, ofCervix.InForce(record.FindingsTopic).Findings.Note, `"CIN3"`)
	expect(t, ofCervix.InForce(record.DismissalTopic("3.2")).ImageUID, "c")
	marking := ofCervix.InForce(record.MarkingTopic("ann"))
	expect(t, []any{marking.Size, *marking.Marking.OS}, []any{image.Pt(9, 8), cervigram.Point{X: 1, Y: 2}})
}

func TestUpgradeGivesPeoplesWorkToItsPicture(t *testing.T) {
	t.Run("SQLite", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), FileName)
		writeSchema9(t, "sqlite", sqliteURL(path), sqliteMigrations)
		addWorkOfSchema9(t, "sqlite", sqliteURL(path))
		s, err := Open(t.Context(), path)
		must(t, err)
		defer s.Close()
		checkUpgradedWork(t, s)
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		url := testrig.StartPostgres(t).URL
		writeSchema9(t, "pgx", url, postgresMigrations)
		addWorkOfSchema9(t, "pgx", url)
		checkUpgradedWork(t, openPostgres(t, url))
	})
}

func TestForgettingSparesOnlyWorkOnAnotherPatientsPicture(t *testing.T) {
	inBothDatabases(t, func(t *testing.T, s *Store) {
		own := newInstance("1", record.Cervigram, "Ann")
		own.Pixels = "own"
		shared := newInstance("2", record.Cervigram, "Ann")
		shared.Pixels = "shared"
		beths := newInstance("3", record.Cervigram, "Beth")
		beths.Pixels = "shared"
		update(t, s, func(ctx context.Context, tx *Tx) {
			must(t, tx.SaveInstance(ctx, beths, nil))
			for _, i := range []*record.Instance{own, shared} {
				for _, topic := range []string{record.MarkingTopic("ann"), record.FindingsTopic} {
					_, err := tx.SaveWork(ctx, record.NewWork(i, topic, record.Act{}))
					must(t, err)
				}
			}
			must(t, tx.deleteWorkOf(ctx, own.PatientKey()))
		})

		expect(t, count(s.History(t.Context(), "main", "own")), 0)
		kept, err := s.History(t.Context(), "main", "shared")
		must(t, err)
		expect(t, []any{len(kept), kept[0].Topic, kept[0].Patient}, []any{1, "marking by ann", beths.PatientKey()})
	})
}

func checkErasingCollectionNotes(t *testing.T, s *Store) {
	i := newInstance("collected", record.Radiograph, "Ann")
	i.Pixels = "collected picture"
	saveInstance(t, s, i, nil)
	topic := record.CollectionTopic("teaching")
	update(t, s, func(ctx context.Context, tx *Tx) {
		must(t, tx.InsertWork(ctx, record.NewWork(i, topic, record.Act{By: "bob", Note: "Ann, 54"})))
		expect(t, got(tx.EraseCollectionNotes(ctx, i.PatientKey())), []int64{i.ID})
	})
	history, err := s.History(t.Context(), i.Archive, i.Pixels)
	must(t, err)
	expect(t, len(history), 1)
	expect(t, history.Collections(), map[string]record.Collected{"teaching": {By: "bob"}})
}
