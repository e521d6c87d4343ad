package store

import (
	"database/sql"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/search"
)

func openSQLite(t *testing.T) *Store {
	s, err := Open(t.Context(), filepath.Join(t.TempDir(), FileName))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func TestIndexHasEveryCurrentKeyAndCountsEveryRowOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	s, ctx := openSQLite(t), t.Context()
	update := func(change func(*Tx) error) {
		if err := s.Update(ctx, change); err != nil {
			t.Fatal(err)
		}
	}
	save := func(id int64, n int, archive, kind string, version int) {
		i := &Instance{ID: id, Archive: archive, Kind: kind, SignatureVersion: version}
		i.SOPInstanceUID = strconv.Itoa(n)
		var signature Signature
		signature.Signature.Key[0] = byte(n)
		update(func(tx *Tx) error { return tx.Save(ctx, i, signature) })
	}
	for n := 1; n <= 9; n++ {
		save(0, n, "a", intake.Radiograph, radiograph.SignatureVersion)
	}
	save(0, 10, "b", intake.Radiograph, radiograph.SignatureVersion-1)
	save(0, 11, "b", intake.Cervigram, 0)
	save(0, 12, "b", intake.Radiograph, radiograph.SignatureVersion)
	ids, err := s.Nearest(ctx, &radiograph.Key{}, search.Filter{}, 20)
	if want := []int64{1, 2, 3, 4, 5, 6, 7, 8, 9, 12}; err != nil || !slices.Equal(ids, want) {
		t.Errorf("got %v, %v; want %v", ids, err, want)
	}

	save(1, 1, "a", intake.Radiograph, radiograph.SignatureVersion)
	update(func(tx *Tx) error { return tx.Delete(ctx, 2) })
	for _, c := range []struct {
		filter search.Filter
		want   map[string]int
	}{
		{search.Filter{}, map[string]int{"a": 8, "b": 3}},
		{search.Filter{Archives: []string{"b"}, Kinds: []string{intake.Radiograph}}, map[string]int{"b": 2}},
		{search.Filter{Archives: []string{}}, nil},
		{search.Filter{From: "20200101"}, nil},
	} {
		if got, err := s.CountByArchive(ctx, c.filter); err != nil || !maps.Equal(got, c.want) {
			t.Errorf("%+v: got %v, %v; want %v", c.filter, got, err, c.want)
		}
	}
}

// SQLite plans without statistics, so an empty database shows what it would do in a large one.
func TestListsAndCountsDoNotReadAWholeArchive(t *testing.T) {
	s := openSQLite(t)
	plan := func(query string, args []any) (steps string) {
		must(t, s.each(t.Context(), func(rows *sql.Rows) error {
			var step string
			err := rows.Scan(new(int), new(int), new(int), &step)
			steps += step + "\n"
			return err
		}, "EXPLAIN QUERY PLAN "+query, args...))
		return steps
	}
	check := func(query string, args []any, want string, maySort bool) {
		t.Helper()
		steps := plan(query, args)
		if outermost, _, _ := strings.Cut(steps, "\n"); !strings.Contains(outermost, want) || (!maySort && strings.Contains(steps, "B-TREE")) {
			t.Errorf("%s:\n%swant %s", query, steps, want)
		}
	}
	radiographs := search.Filter{Kinds: []string{intake.Radiograph}}
	one, two := radiographs, radiographs
	one.Archives, two.Archives = []string{"a"}, []string{"a", "b"}
	for _, c := range []struct {
		selection Selection
		want      string
		maySort   bool
	}{
		{Selection{Filter: radiographs, Stale: &Versions{}, Before: 9}, "rowid<", false},
		{Selection{Filter: two}, "SCAN instances", false},
		{Selection{Filter: one}, "instances_by_archive ", false},
		{Selection{Filter: one, UID: "1"}, "sop_instance_uid=", true},
		{Selection{Filter: one, Study: "1"}, "instances_by_study", false},
		{Selection{Filter: one, Patient: "1"}, "instances_by_patient", false},
		{Selection{Filter: one, ArchiveID: "1"}, "instances_by_archive_id", false},
		{Selection{Filter: one, Disputed: true}, "instances_disputed", false},
		{Selection{Filter: radiographs, Corrected: true}, "corrected=", false},
		{Selection{Filter: search.Filter{Kinds: []string{intake.Cervigram}}}, "kind=", true},
	} {
		query, args := c.selection.listing(nil, 50)
		check(query, args, c.want, c.maySort)
	}
	query, args := countUnindexed(one)
	check(query, args, "rowid=", true)

	for _, filtered := range filteredSelections {
		query, args := filtered.listing(nil, 50)
		check(query, args, "SCAN instances", false)
		for _, p := range filtered.probes() {
			query, args := filtered.listing(&p, 50)
			if steps := plan(query, args); strings.Contains(steps, "SCAN instances") || strings.Contains(steps, "instances_by_kind") || strings.Contains(steps, "rowid>") {
				t.Errorf("%s:\n%s", query, steps)
			}
		}
	}
	if steps := plan(countReports, []any{"a"}); !strings.Contains(steps, "(state=? AND archive=?)") {
		t.Errorf("counting reports:\n%s", steps)
	}
}
