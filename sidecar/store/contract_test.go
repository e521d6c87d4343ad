package store

import (
	"context"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/record"
)

func TestBothStoresKeepOneContract(t *testing.T) {
	t.Run("SQLite", func(t *testing.T) {
		s := openSQLite(t)
		fill(t, s)
		checkFilled(t, s)
		checkWritersTakeTurns(t, s, s)
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		url := testrig.StartPostgres(t).URL
		startNodesAtOnce(t, url)
		s := openPostgres(t, url)
		fill(t, s)
		checkFilled(t, s)
		checkWritersTakeTurns(t, s, openPostgres(t, url))
	})
	t.Run("from one to the other", func(t *testing.T) {
		from := openSQLite(t)
		to := openPostgres(t, testrig.StartPostgres(t).URL)
		fill(t, from)
		_, err := Transfer(t.Context(), from, to, func() error { return errStop })
		expectError(t, err, errStop)

		rows, err := Transfer(t.Context(), from, to, func() error { return nil })
		must(t, err)
		for table, n := range rows {
			if n == 0 {
				t.Errorf("fill leaves the table %s empty", table)
			}
		}
		checkFilled(t, to)
	})
}

// startNodesAtOnce has several nodes race to migrate an empty database.
func startNodesAtOnce(t *testing.T, url string) {
	var nodes errgroup.Group
	for range 3 {
		nodes.Go(func() error {
			s, err := OpenPostgres(t.Context(), url)
			if err != nil {
				return err
			}
			return s.Close()
		})
	}
	must(t, nodes.Wait())
}

// addRadiograph saves a new radiograph with a signature, whose key starts with the byte given.
func addRadiograph(t *testing.T, s *Store, uid, patientID string, keyStart byte) *record.Instance {
	i := newInstance(uid, record.Radiograph, patientID)
	var signature record.Signature
	signature.Embedding = []float32{0.5}
	update(t, s, func(ctx context.Context, tx *Tx) {
		must(t, tx.SaveInstance(ctx, i, &radiograph.Key{keyStart}))
		must(t, tx.SaveSignature(ctx, i.ID, signature))
	})
	return i
}

// fill puts a row in every table. The IDs of its instances equal their UIDs.
func fill(t *testing.T, s *Store) {
	ctx := t.Context()
	now := time.Now()

	addRadiograph(t, s, "1", "Jörg", 255)
	addRadiograph(t, s, "2", "odd\x00", 10)
	photo := newInstance("3", record.Cervigram, "Ann")
	photo.Patient.Name = "Müller^Ann"
	photo.Findings = record.NamedFindings{"grade": number(2)}
	saveInstance(t, s, photo, nil)
	deleteInstance(t, s, addRadiograph(t, s, "4", "Ann", 0))

	original := &record.Original{Archive: "main", Name: "main/1.dcm", Size: 5 << 30, Patient: `main\Ann`}
	original.SOPInstanceUID = "5"
	original.Due = now
	original.Received = now
	update(t, s, func(ctx context.Context, tx *Tx) {
		_, err := tx.AddOriginal(ctx, original)
		must(t, err)
		for _, image := range []string{"1", "4", "5"} {
			report := &record.Report{Archive: "main", ImageUID: image, Patient: `main\Jörg`, Created: now}
			report.SOPInstanceUID = "9." + image
			report.State = record.Pending
			must(t, tx.SaveReport(ctx, report, []byte{0, 255}))
		}

		_, err = tx.SaveWork(ctx, &record.Work{Archive: "main", Pixels: "absent", Topic: record.TagTopic})
		must(t, err)
		must(t, tx.ChangeDrafts(ctx, photo, record.DraftChange{Owner: "author", Draft: &record.MarkingDraft{ID: "1"}}))

		must(t, tx.SaveModel(ctx, &record.Model{Version: 1, Active: true}))
		judgement := record.Judgement{Code: irma.Unknown, Confidence: 0.25}
		must(t, tx.SaveJudgement(ctx, "site-1", &record.Instance{ID: 1, Pixels: "digest"}, judgement))
		must(t, tx.SaveTrainingPatient(ctx, "site-1", `main\Jörg`))

		must(t, tx.SaveDrawing(ctx, "main", &record.Drawing{ImageUID: "3"}))
		details := &record.CervigramDetails{Instance: photo.ID, UpToDate: true, Version: cervigram.Version, Look: []byte{1}}
		must(t, tx.SaveCervigramDetails(ctx, details))
		must(t, tx.SaveMarking(ctx, &record.Marking{Instance: photo.ID, Author: "a", Proposal: true, Signature: []byte{}}))
	})
	addQuestion(t, s)
	addMiniatures(t, s)
	addRankingAndCollection(t, s)
	addDeliveries(t, s)
	addCommitments(t, s, original)
	addReportText(t, s)
	must(t, markSent(ctx, s, 2))
	must(t, s.MarkAnnounced(ctx, []*record.Original{original}))
	must(t, s.Block(ctx, record.ForgottenPatient("x")))
	refusal := record.Refusal{Archive: "main", Subject: "6", Outcome: record.DeadLetter, Cause: "bad \xff"}
	must(t, s.SaveRefusal(ctx, refusal))
	must(t, s.Notes("feed").Put(ctx, map[string]any{"cursor": 7}))
	must(t, s.AddToken(ctx, "B", "h1", "upper"))
	must(t, s.AddToken(ctx, "a", "h2", "lower"))
	must(t, s.AddLogin(ctx, "h", "login", now.Add(time.Hour)))
	shown := []record.AuditImage{{Archive: "main", Issuer: "main", PatientID: "Jörg"}}
	must(t, s.SaveAudit(ctx, []*record.AuditEntry{{At: now, Changes: true, Images: shown}}))
}

// checkFilled reads what [fill] has written, and then changes it. Each step builds on those before.
func checkFilled(t *testing.T, s *Store) {
	checkRankingAndCollection(t, s)
	checkInstances(t, s)
	checkNearestVectors(t, s)
	checkReportText(t, s)
	checkCervigrams(t, s)
	checkRevisionLog(t, s)
	checkDeliveries(t, s)
	checkQuestions(t, s)
	checkMiniatures(t, s)
	checkCommitments(t, s)
	checkOtherTables(t, s)
	checkAccess(t, s)
	checkErasure(t, s)
	checkReportCounts(t, s)
	checkAuditTargetsAfterErasure(t, s)
	checkAuditTakesOverlongText(t, s)
	checkBlocklistAndAudit(t, s)
	checkAuditForgetsAnOverlongID(t, s)
	checkUnmatching(t, s)
	checkErasingCollectionNotes(t, s)
}

// soon is later than anything that a test has written.
func soon() time.Time { return time.Now().Add(time.Minute) }

func checkInstances(t *testing.T, s *Store) {
	ctx := t.Context()
	expect(t, storedKeys(t, s), map[int64]byte{1: 255, 2: 10})
	expect(t, got(s.CountByArchive(ctx, record.Filter{})), map[string]int{"main": 3})
	expect(t, got(s.CountByArchive(ctx, record.Filter{Kinds: []record.Kind{"odd\x00"}})), map[string]int{})
	outdated := record.Selection{OutdatedRadiographs: &record.Versions{Model: "site-1"}, Patient: `main\Jörg`}
	expect(t, count(s.Instances(ctx, outdated, 5)), 1)
	none := record.Selection{Below: new(0.5), Disputed: true, Corrected: true, OutdatedCervigrams: true, Source: "x"}
	expect(t, got(s.Count(ctx, none)), 0)
	expect(t, got(s.Instance(ctx, "main", "4")), record.ErrNotFound.Error())
	expect(t, got(s.IssuersOf(ctx, "Jörg")), []string{"main"})

	signature, err := s.Signature(ctx, 1)
	must(t, err)
	expect(t, signature.Signature.Key[0], byte(255))
	expect(t, signature.Embedding, []float32{0.5})
}

func checkNearestVectors(t *testing.T, s *Store) {
	if !isPostgres(s) {
		return
	}
	ctx := t.Context()
	key := new(radiograph.Key)
	expect(t, got(s.NearestVectors(ctx, key, record.Filter{}, 5)), []int64{2, 1})
	filter := record.Filter{NotPatients: []string{"main\\odd\x00"}, From: "20240101", Header: modalities("CR", "DX")}
	expect(t, got(s.NearestVectors(ctx, key, filter, 5)), []int64{1})
	expect(t, count(s.NearestVectors(ctx, key, record.Filter{Archives: []string{}}, 5)), 0)
}

func checkCervigrams(t *testing.T, s *Store) {
	ctx := t.Context()
	expect(t, count(s.Drawings(ctx, record.DrawingSelection{Archive: "main", ImageUID: "3"})), 1)
	expect(t, got(s.Revision(ctx, record.Cervigram)), int64(3))
	revised := revisedCervigrams(t, s, 0, true)
	if len(revised) != 1 {
		t.Fatalf("%d cervigrams were revised, want 1", len(revised))
	}
	expect(t, revised[0].Markings[0].Proposal, true)
}

func checkOtherTables(t *testing.T, s *Store) {
	ctx := t.Context()
	judgement, _, err := s.Judgement(ctx, "site-1", &record.Instance{ID: 2, Pixels: "digest"})
	expect(t, got(judgement.Confidence, err), 0.25)
	expect(t, got(s.ModelsTrainedOn(ctx, `main\Jörg`)), []string{"site-1"})

	// Of the three reports, one is sent, and one waits for its original.
	expect(t, count(s.DueReports(ctx, "main", soon())), 1)
	expect(t, got(s.PendingObject(ctx, 1)), []byte{0, 255})
	expect(t, count(s.OrphanedReports(ctx, "main", 5)), 1)

	expect(t, count(s.DueOriginals(ctx, "main", soon())), 1)
	expect(t, got(s.OriginalsSize(ctx)), int64(5<<30))
	expect(t, got(s.RemoveOriginal(ctx, "main/1.dcm")), true)
	expect(t, got(s.RemoveOriginal(ctx, "main/1.dcm")), false)

	expect(t, got(s.RefusalCounts(ctx, "main")), map[string]int{"failed": 1})
	expect(t, got(s.Blocked(ctx, record.ForgottenPatient("x"))), true)
	expect(t, got(s.Notes("feed").Get(ctx, "cursor", new(int))), true)
}

func checkAccess(t *testing.T, s *Store) {
	ctx := t.Context()
	expect(t, got(Tokens[string](ctx, s, TokenSelection{})), []*string{new("upper"), new("lower")})
	expectError(t, s.AddToken(ctx, "a", "h3", ""), ErrNameTaken)
	must(t, s.ReplaceToken(ctx, "h2", "h4", "replaced"))
	expectError(t, s.ReplaceToken(ctx, "h2", "h5", "replaced again"), record.ErrNotFound)

	expect(t, got(Login[string](ctx, s, "h")), new("login"))
	must(t, s.DeleteLogin(ctx, "h"))
	expectError(t, s.DeleteLogin(ctx, "h"), record.ErrNotFound)

	expect(t, count(s.Audit(ctx, record.AuditSelection{PatientID: "Jörg", Until: soon()}, 5)), 1)
}

func checkErasure(t *testing.T, s *Store) {
	ctx := t.Context()
	// The ID of the deleted instance, 4, is not given out again.
	expect(t, addRadiograph(t, s, "7", "Bo", 1).ID, int64(5))

	err := s.Update(ctx, func(tx *Tx) error {
		must(t, tx.DeleteInstance(ctx, &record.Instance{ID: 1, Kind: record.Radiograph}))
		return errStop
	})
	expectError(t, err, errStop)

	update(t, s, func(ctx context.Context, tx *Tx) {
		must(t, tx.DeleteInstance(ctx, &record.Instance{ID: 2, Kind: record.Radiograph}))
		must(t, tx.DeleteJudgements(ctx, "site-1"))
		// The archive has moved this report to another patient.
		moved := latestReport(t, tx.Queries, "4", "")
		moved.Patient = "other"
		must(t, tx.SaveReport(ctx, moved, []byte{1}))
		patient := record.Patient{Issuer: "main", ID: "Jörg"}
		must(t, tx.EraseTraces(ctx, patient, `main\Jörg`, []string{"main"}, "forgotten"))
	})
	must(t, s.PurgeDeleted(ctx))
	must(t, s.DeleteStrayDrawings(ctx, soon()))
	must(t, s.DeleteScreened(ctx, soon()))

	expect(t, storedKeys(t, s), map[int64]byte{1: 255, 5: 1})
	if isPostgres(s) {
		expect(t, got(s.NearestVectors(ctx, new(radiograph.Key), record.Filter{}, 5)), []int64{5, 1})
	}
	expect(t, count(s.Audit(ctx, record.AuditSelection{PatientID: "forgotten"}, 5)), 1)
	expect(t, count(s.ModelsTrainedOn(ctx, `main\Jörg`)), 0)
}

// checkReportCounts changes the one report that is left twice in each way, and expects it to be counted once.
func checkReportCounts(t *testing.T, s *Store) {
	ctx := t.Context()
	expect(t, got(s.ReportCounts(ctx, "main")), map[string]int{"sent": 1})

	update(t, s, func(ctx context.Context, tx *Tx) {
		must(t, tx.SetReportState(ctx, 2, record.Pending, ""))
		must(t, tx.SetReportState(ctx, 2, record.Pending, ""))
	})
	expect(t, got(s.ReportCounts(ctx, "main")), map[string]int{"sent": 0, "pending": 1})
	expect(t, count(s.SentReports(ctx, "main", 0)), 0)

	must(t, markSent(ctx, s, 2))
	must(t, markSent(ctx, s, 2))
	expect(t, got(s.ReportCounts(ctx, "main")), map[string]int{"sent": 1})

	update(t, s, func(ctx context.Context, tx *Tx) {
		must(t, tx.EraseTraces(ctx, record.Patient{}, "other", nil, ""))
	})
	expect(t, got(s.ReportCounts(ctx, "main")), map[string]int{"sent": 0})
}

func checkBlocklistAndAudit(t *testing.T, s *Store) {
	ctx := t.Context()
	later := soon()

	// A forgotten patient cannot be unblocked, and is logged under the pseudonym.
	forgotten := record.ForgottenPatient(`main\Ann`)
	must(t, s.Block(ctx, forgotten))
	must(t, s.Unblock(ctx, forgotten, later))
	shown := []record.AuditImage{{Issuer: "main", PatientID: "Ann"}, {Issuer: "other", PatientID: "Ann"}}
	must(t, s.SaveAudit(ctx, []*record.AuditEntry{{At: time.Now(), Images: shown}}))
	expect(t, count(s.Audit(ctx, record.AuditSelection{Issuer: "main", PatientID: s.Pseudonym(`main\Ann`)}, 5)), 1)
	expect(t, count(s.Audit(ctx, record.AuditSelection{Issuer: "other", PatientID: "Ann"}, 5)), 1)

	// An expired instance is unblocked only by what comes after its latest expiry.
	expired := record.ExpiredInstance("main", "1")
	must(t, s.BlockSince(ctx, expired, later))
	must(t, s.BlockSince(ctx, expired, time.Now()))
	must(t, s.Unblock(ctx, expired, later))
	expect(t, got(s.Blocked(ctx, expired)), true)
	must(t, s.Unblock(ctx, expired, later.Add(time.Nanosecond)))
	expect(t, got(s.Blocked(ctx, expired)), false)

	must(t, s.PruneAudit(ctx, later))
	expect(t, count(s.Audit(ctx, record.AuditSelection{}, 5)), 0)
}

// checkWritersTakeTurns counts from many goroutines on two handles of one database, and expects no count to be lost.
// It counts models in transactions, and counts in a note under a lock.
func checkWritersTakeTurns(t *testing.T, one, other *Store) {
	ctx := t.Context()
	var writers errgroup.Group
	for range 10 {
		for _, s := range []*Store{one, other} {
			writers.Go(func() error { return addNextModel(ctx, s) })
			writers.Go(func() error { return incrementNote(ctx, s) })
		}
	}
	must(t, writers.Wait())

	var n int
	expect(t, got(one.Notes("test").Get(ctx, "n", &n)), true)
	expect(t, n, 20)
	expect(t, count(one.Models(ctx)), 21) // The first is from fill.
}

func addNextModel(ctx context.Context, s *Store) error {
	return s.Update(ctx, func(tx *Tx) error {
		models, err := tx.Models(ctx)
		if err != nil {
			return err
		}
		return tx.SaveModel(ctx, &record.Model{Version: len(models) + 1})
	})
}

func incrementNote(ctx context.Context, s *Store) error {
	held, unlock, err := s.Locks().Lock(ctx, "count")
	if err != nil {
		return err
	}
	defer unlock()
	var n int
	if _, err := s.Notes("test").Get(held, "n", &n); err != nil {
		return err
	}
	return s.Notes("test").Put(held, map[string]any{"n": n + 1})
}
