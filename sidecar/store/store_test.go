package store

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/akin/features/radiograph"
	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/record"
)

// errStop is what a test returns to abort a transaction.
var errStop = errors.New("stopped by the test")

func openSQLite(t *testing.T) *Store {
	s, err := Open(t.Context(), filepath.Join(t.TempDir(), FileName))
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func openPostgres(t *testing.T, url string) *Store {
	s, err := OpenPostgres(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

// inBothDatabases runs a test on an empty store of each sort.
func inBothDatabases(t *testing.T, test func(*testing.T, *Store)) {
	t.Run("SQLite", func(t *testing.T) {
		test(t, openSQLite(t))
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		test(t, openPostgres(t, testrig.StartPostgres(t).URL))
	})
}

func isPostgres(s *Store) bool {
	_, ok := s.engine.(postgres)
	return ok
}

// got returns a result, or the text of its error in its place.
func got[T any](value T, err error) any {
	if err != nil {
		return err.Error()
	}
	return value
}

// count returns the length of a result, or the text of its error in its place.
func count[T any](list []T, err error) any { return got(len(list), err) }

func expect(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func expectError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got the error %v, want %v", got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// update runs change in a transaction, which must commit.
func update(t *testing.T, s *Store, change func(ctx context.Context, tx *Tx)) {
	t.Helper()
	must(t, s.Update(t.Context(), func(tx *Tx) error {
		change(t.Context(), tx)
		return nil
	}))
}

// newInstance returns an unsaved record in the archive main. A radiograph has the present signature version.
func newInstance(uid string, kind record.Kind, patientID string) *record.Instance {
	i := &record.Instance{
		Archive:   "main",
		Kind:      kind,
		Modality:  "CR",
		StudyDate: "20240131",
		Patient:   record.Patient{Issuer: "main", ID: patientID},
	}
	i.SOPInstanceUID = uid
	if kind == record.Radiograph {
		i.SignatureVersion = radiograph.SignatureVersion
	}
	return i
}

func saveInstance(t *testing.T, s *Store, i *record.Instance, key *radiograph.Key) {
	t.Helper()
	update(t, s, func(ctx context.Context, tx *Tx) { must(t, tx.SaveInstance(ctx, i, key)) })
}

func deleteInstance(t *testing.T, s *Store, i *record.Instance) {
	t.Helper()
	update(t, s, func(ctx context.Context, tx *Tx) { must(t, tx.DeleteInstance(ctx, i)) })
}

func modalities(accepted ...string) map[string][]string {
	return map[string][]string{"modality": accepted}
}
