package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/search"
)

func openPostgres(t *testing.T, url string) *Store {
	s, err := OpenPostgres(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

// got returns a result, or its error in its place.
func got[T any](value T, err error) any {
	if err != nil {
		return err.Error()
	}
	return value
}

func count[T any](list []T, err error) any { return got(len(list), err) }

func expect(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, s *Store, uid, kind, patient string, key byte) *Instance {
	i := &Instance{Archive: "main", Kind: kind, Modality: "CR", StudyDate: "20240131", Patient: Patient{Issuer: "main", ID: patient}}
	if i.SOPInstanceUID = uid; kind == intake.Radiograph {
		i.SignatureVersion = radiograph.SignatureVersion
	}
	var signature Signature
	signature.Signature.Key[0], signature.Embedding = key, []float32{0.5}
	must(t, s.Update(t.Context(), func(tx *Tx) error { return tx.Save(t.Context(), i, signature) }))
	return i
}

// fill puts a row in every table.
func fill(t *testing.T, s *Store) {
	ctx, now := t.Context(), time.Now()
	save(t, s, "1", intake.Radiograph, "Jörg", 255)
	save(t, s, "2", intake.Radiograph, "odd\x00", 10)
	photo, gone := save(t, s, "3", intake.Cervigram, "Ann", 0), save(t, s, "4", intake.Radiograph, "Ann", 0)
	original := &Original{Archive: "main", Name: "main/1.dcm", Size: 5 << 30, Patient: `main\Ann`, Due: now, Received: now}
	original.SOPInstanceUID = "5"
	must(t, s.Update(ctx, func(tx *Tx) error {
		_, err := tx.AddOriginal(ctx, original)
		for _, image := range []string{"1", "4", "5"} {
			report := &Report{Archive: "main", ImageUID: image, Patient: `main\Jörg`, Created: now}
			report.SOPInstanceUID = "9." + image
			err = errors.Join(err, tx.Enqueue(ctx, report, []byte{0, 255}))
		}
		return errors.Join(err, tx.Delete(ctx, gone.ID),
			tx.SaveModel(ctx, &Model{Version: 1, Active: true}), tx.SaveJudgement(ctx, "site-1", &Instance{ID: 1, Pixels: "digest"}, Judgement{Code: irma.Unknown, Confidence: 0.25}),
			tx.NoteTaught(ctx, "site-1", `main\Jörg`), tx.SaveDrawing(ctx, "main", &intake.Drawing{ImageUID: "3"}),
			tx.SaveMarking(ctx, &Marking{Instance: photo.ID, Author: "a", Proposal: true, Signature: []byte{}}),
			tx.SaveCervigram(ctx, &Cervigram{Instance: photo.ID, Settled: true, Version: cervigram.Version, Look: []byte{1}}))
	}),
		s.MarkSent(ctx, 2), s.MarkAnnounced(ctx, []*Original{original}), s.AddBar(ctx, PatientBar("x")),
		s.Refuse(ctx, Refusal{Archive: "main", Subject: "6", Outcome: Broken, Cause: "bad \xff"}),
		s.Notes("feed").Put(ctx, map[string]any{"cursor": 7}),
		s.AddToken(ctx, "B", "h1", "upper"), s.AddToken(ctx, "a", "h2", "lower"), s.AddLogin(ctx, "h", "login", now.Add(time.Hour)),
		s.SaveAudit(ctx, []*AuditEntry{{At: now, Changes: true, Images: []AuditImage{{Archive: "main", Issuer: "main", PatientID: "Jörg"}}}}))
}

// checkFilled reads what [fill] has written, and then changes it.
func checkFilled(t *testing.T, s *Store) {
	ctx, later, key := t.Context(), time.Now().Add(time.Minute), &radiograph.Key{}
	expect(t, got(s.Nearest(ctx, key, search.Filter{}, 5)), []int64{2, 1})
	expect(t, got(s.Nearest(ctx, key, search.Filter{NotPatients: []string{"main\\odd\x00"}, From: "20240101", Modalities: []string{"CR", "DX"}}, 5)), []int64{1})
	expect(t, count(s.Nearest(ctx, key, search.Filter{Archives: []string{}}, 5)), 0)
	expect(t, got(s.CountByArchive(ctx, search.Filter{})), map[string]int{"main": 3})
	expect(t, count(s.Instances(ctx, Selection{Stale: &Versions{Model: "site-1"}, Patient: `main\Jörg`}, 5)), 1)
	expect(t, got(s.Count(ctx, Selection{Below: new(0.5), Disputed: true, Corrected: true, Unsettled: true, Source: "x"})), 0)
	expect(t, got(s.Instance(ctx, "main", "4")), ErrNotFound.Error())
	signature, err := s.Signature(ctx, 1)
	expect(t, got([]any{signature.Signature.Key[0], signature.Embedding}, err), []any{byte(255), []float32{0.5}})
	judgement, _, err := s.Judgement(ctx, "site-1", &Instance{ID: 2, Pixels: "digest"})
	expect(t, got(judgement.Confidence, err), 0.25)
	expect(t, got(s.ModelsTrainedOn(ctx, `main\Jörg`)), []string{"site-1"})

	expect(t, count(s.DueReports(ctx, "main", later)), 1) // one is sent, and one waits for its original
	expect(t, got(s.PendingObject(ctx, 1)), []byte{0, 255})
	expect(t, count(s.OrphanedReports(ctx, "main", 5)), 1)
	expect(t, count(s.DueOriginals(ctx, "main", later)), 1)
	expect(t, got(s.OriginalsSize(ctx)), int64(5<<30))
	expect(t, got(s.RefusalCounts(ctx, "main")), map[string]int{"failed": 1})
	expect(t, got(s.Barred(ctx, PatientBar("x"))), true)
	expect(t, got(s.Notes("feed").Get(ctx, "cursor", new(int))), true)
	expect(t, got(Tokens[string](ctx, s, TokenSelection{})), []*string{new("upper"), new("lower")})
	expect(t, got(0, s.AddToken(ctx, "a", "h3", "")), ErrNameTaken.Error())
	expect(t, got(Login[string](ctx, s, "h")), new("login"))
	expect(t, count(s.Audit(ctx, AuditSelection{PatientID: "Jörg", Until: later}, 5)), 1)
	expect(t, count(s.Drawings(ctx, DrawingSelection{Archive: "main", ImageUID: "3"})), 1)
	var proposals []bool
	must(t, s.RevisedCervigrams(ctx, 0, true, func(r *Revised) error {
		proposals = append(proposals, r.Markings[0].Proposal)
		return nil
	}))
	expect(t, proposals, []bool{true})
	expect(t, got(s.CervigramRevision(ctx)), int64(1))
	expect(t, got(s.IssuersOf(ctx, "Jörg")), []string{"main"})

	expect(t, save(t, s, "7", intake.Radiograph, "Bo", 1).ID, int64(5)) // not that of the deleted one
	expect(t, got(0, s.Update(ctx, func(tx *Tx) error { return errors.Join(tx.Delete(ctx, 1), ErrLocked) })), ErrLocked.Error())
	must(t, s.Update(ctx, func(tx *Tx) error {
		return errors.Join(tx.Delete(ctx, 2), tx.DeleteJudgements(ctx, "site-1"), tx.Reassign(ctx, "main", "4", "other"),
			tx.EraseTraces(ctx, Patient{Issuer: "main", ID: "Jörg"}, `main\Jörg`, []string{"main"}, "forgotten"))
	}), s.Scrub(ctx), s.ForgetStrayDrawings(ctx, later), s.ForgetScreened(ctx, later))
	expect(t, got(s.Nearest(ctx, key, search.Filter{}, 5)), []int64{5, 1})
	expect(t, count(s.Audit(ctx, AuditSelection{PatientID: "forgotten"}, 5)), 1)
	expect(t, count(s.ModelsTrainedOn(ctx, `main\Jörg`)), 0)
	expect(t, got(s.ReportCounts(ctx, "main")), map[string]int{"sent": 1})
	must(t, s.Update(ctx, func(tx *Tx) error { return errors.Join(tx.Resend(ctx, 2), tx.Resend(ctx, 2)) }))
	expect(t, got(s.ReportCounts(ctx, "main")), map[string]int{"sent": 0, "pending": 1})
	expect(t, got(s.LatestReport(ctx, "main", "4", "", Sent, Failed)), ErrNotFound.Error())
	must(t, s.MarkSent(ctx, 2), s.MarkSent(ctx, 2))
	expect(t, got(s.ReportCounts(ctx, "main")), map[string]int{"sent": 1})
	must(t, s.Update(ctx, func(tx *Tx) error { return tx.EraseTraces(ctx, Patient{}, "other", nil, "") }))
	expect(t, got(s.ReportCounts(ctx, "main")), map[string]int{"sent": 0})

	forgotten, expiry := PatientBar(`main\Ann`), ExpiryBar("main", "1")
	must(t, s.AddBar(ctx, forgotten), s.LiftBar(ctx, forgotten, later),
		s.SaveAudit(ctx, []*AuditEntry{{At: time.Now(), Images: []AuditImage{{Issuer: "main", PatientID: "Ann"}, {Issuer: "other", PatientID: "Ann"}}}}))
	expect(t, count(s.Audit(ctx, AuditSelection{Issuer: "main", PatientID: forgotten.Pseudonym()}, 5)), 1)
	expect(t, count(s.Audit(ctx, AuditSelection{Issuer: "other", PatientID: "Ann"}, 5)), 1)
	must(t, s.AddBarSince(ctx, expiry, later), s.AddBarSince(ctx, expiry, time.Now()), s.LiftBar(ctx, expiry, later))
	expect(t, got(s.Barred(ctx, expiry)), true)
	must(t, s.LiftBar(ctx, expiry, later.Add(1)))
	expect(t, got(s.Barred(ctx, expiry)), false)
	must(t, s.PruneAudit(ctx, later))
	expect(t, count(s.Audit(ctx, AuditSelection{}, 5)), 0)
}

// checkTurns counts in a note and in a model from many goroutines, on two handles of one database.
func checkTurns(t *testing.T, handles ...*Store) {
	ctx := t.Context()
	var group errgroup.Group
	for _, s := range slices.Repeat(handles, 10) {
		group.Go(func() error {
			return s.Update(ctx, func(tx *Tx) error {
				models, err := tx.Models(ctx)
				return errors.Join(err, tx.SaveModel(ctx, &Model{Version: len(models) + 1}))
			})
		})
		group.Go(func() error {
			held, unlock, err := s.Lock(ctx, "count")
			if err != nil {
				return err
			}
			defer unlock()
			var n int
			_, err = s.Notes("test").Get(held, "n", &n)
			return errors.Join(err, s.Notes("test").Put(held, map[string]any{"n": n + 1}))
		})
	}
	must(t, group.Wait())
	var n int
	expect(t, got(handles[0].Notes("test").Get(ctx, "n", &n)), true)
	expect(t, []any{n, count(handles[0].Models(ctx))}, []any{20, 21})
}

func TestBothStoresKeepOneContract(t *testing.T) {
	t.Run("SQLite", func(t *testing.T) {
		s := openSQLite(t)
		fill(t, s)
		checkFilled(t, s)
		checkTurns(t, s, s)
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		url := testrig.StartPostgres(t).URL
		var starting errgroup.Group
		for range 3 {
			starting.Go(func() error {
				s, err := OpenPostgres(t.Context(), url)
				if err == nil {
					err = s.Close()
				}
				return err
			})
		}
		must(t, starting.Wait())
		s := openPostgres(t, url)
		fill(t, s)
		checkFilled(t, s)
		checkTurns(t, s, openPostgres(t, url))
	})
	t.Run("from one to the other", func(t *testing.T) {
		from, to := openSQLite(t), openPostgres(t, testrig.StartPostgres(t).URL)
		fill(t, from)
		expect(t, got(Transfer(t.Context(), from, to, func() error { return ErrLocked })), ErrLocked.Error())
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

func TestNothingCommitsUnderALostLock(t *testing.T) {
	url, ctx := testrig.StartPostgres(t).URL, t.Context()
	lost, other := openPostgres(t, url), openPostgres(t, url)
	held, unlock, err := lost.Lock(ctx, "image")
	must(t, err)
	if _, _, err := other.TryLock(ctx, "image"); !errors.Is(err, ErrLocked) {
		t.Fatalf("a second node got %v", err)
	}
	must(t, other.exec(ctx, fmt.Sprintf(`SELECT pg_terminate_backend(%d, 60000)`, lost.postgres.session.conn.PgConn().PID())))
	_, release, err := other.Lock(ctx, "image")
	must(t, err)
	expect(t, got(0, lost.AddBar(context.WithoutCancel(held), "late")), errLocksLost.Error())
	<-held.Done()
	unlock()
	release()

	held, unlock, err = lost.Lock(ctx, "image")
	must(t, err)
	defer unlock()
	expect(t, got(lost.Barred(held, "late")), false)
}
