package store

import (
	"context"
	"runtime"
	"strconv"
	"sync"
	"testing"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/record"
)

// storedKeys returns the first byte of each key that [Store.RadiographKeys] visits, by ID.
func storedKeys(t *testing.T, s *Store) map[int64]byte {
	var mu sync.Mutex
	keys := map[int64]byte{}
	must(t, s.RadiographKeys(t.Context(), func(f record.Facets, key *radiograph.Key) {
		mu.Lock()
		defer mu.Unlock()
		if _, seen := keys[f.Instance]; seen {
			t.Errorf("instance %d was visited twice", f.Instance)
		}
		keys[f.Instance] = key[0]
	}))
	return keys
}

func revisedCervigrams(t *testing.T, s *Store, after int64, outlines bool) []*record.CervigramEntry {
	var entries []*record.CervigramEntry
	must(t, s.RevisedCervigrams(t.Context(), after, outlines, func(entry *record.CervigramEntry) error {
		entries = append(entries, entry)
		return nil
	}))
	return entries
}

func TestEveryRowIsEitherAmongTheKeysOrCountedAsUnindexed(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	inBothDatabases(t, func(t *testing.T, s *Store) {
		want := map[int64]byte{}
		for n := range byte(10) {
			i := newInstance(strconv.Itoa(int(n)), record.Radiograph, "")
			saveInstance(t, s, i, &radiograph.Key{n})
			want[i.ID] = n
		}
		outdated := newInstance("outdated", record.Radiograph, "")
		outdated.SignatureVersion--
		saveInstance(t, s, outdated, &radiograph.Key{1})
		saveInstance(t, s, newInstance("photograph", record.Cervigram, ""), nil)

		expect(t, storedKeys(t, s), want)
		ctx := t.Context()
		expect(t, got(s.CountUnindexedByArchive(ctx, record.Filter{})), map[string]int{"main": 2})
		radiographs := record.Filter{Kinds: []record.Kind{record.Radiograph}}
		expect(t, got(s.CountUnindexedByArchive(ctx, radiographs)), map[string]int{"main": 1})
	})
}

func TestRadiographsAreRevisedInTheOrderOfTheirLastChange(t *testing.T) {
	type visit struct {
		Facets record.Facets
		Key    *radiograph.Key
	}
	inBothDatabases(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		expect(t, got(s.Revision(ctx, record.Radiograph)), int64(0))
		addRadiograph(t, s, "1", "untouched", 1)
		changed := addRadiograph(t, s, "2", "changed", 2)
		deleted := addRadiograph(t, s, "3", "deleted", 3)
		outdated := addRadiograph(t, s, "4", "outdated", 4)
		expect(t, got(s.Revision(ctx, record.Radiograph)), int64(4))

		outdated.SignatureVersion--
		saveInstance(t, s, outdated, nil)
		deleteInstance(t, s, deleted)
		changed.Modality = "DX"
		saveInstance(t, s, changed, nil)
		keyless := newInstance("5", record.Radiograph, "keyless")
		saveInstance(t, s, keyless, nil)
		saveInstance(t, s, newInstance("6", record.Cervigram, "of another kind"), nil)
		expect(t, got(s.Revision(ctx, record.Radiograph)), int64(8))
		expect(t, got(s.Revision(ctx, record.Cervigram)), int64(9))

		var visits []visit
		must(t, s.RevisedRadiographs(ctx, 4, func(f record.Facets, key *radiograph.Key) {
			if key != nil {
				key = new(*key)
			}
			visits = append(visits, visit{Facets: f, Key: key})
		}))
		expect(t, visits, []visit{
			{Facets: record.Facets{Instance: outdated.ID}},
			{Facets: record.Facets{Instance: deleted.ID}},
			{Facets: changed.Facets(), Key: &radiograph.Key{2}},
			{Facets: keyless.Facets(), Key: &radiograph.Key{}},
		})
	})
}

func TestCervigramIsRevisedOnlyWithItsInstance(t *testing.T) {
	inBothDatabases(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		photo := newInstance("1", record.Cervigram, "Ann")
		saveInstance(t, s, photo, nil)
		expect(t, got(s.CervigramDetails(ctx, photo.ID)), record.ErrNotFound.Error())
		withoutSignatures := []*record.CervigramEntry{{Facets: record.Facets{Instance: photo.ID}}}
		expect(t, revisedCervigrams(t, s, 0, false), withoutSignatures)

		details := &record.CervigramDetails{Instance: photo.ID}
		update(t, s, func(ctx context.Context, tx *Tx) {
			must(t, tx.SaveCervigramDetails(ctx, details))
			details.UpToDate = true
			details.Version = cervigram.Version
			details.Look = []byte{7}
			details.Findings.HPV = "16"
			must(t, tx.SaveCervigramDetails(ctx, details))
			must(t, tx.SaveMarking(ctx, &record.Marking{Instance: photo.ID, Author: "a", Signature: []byte{1}}))
			must(t, tx.SaveMarking(ctx, &record.Marking{Instance: photo.ID, Author: "b", Signature: []byte{2}}))
		})
		expect(t, got(s.CervigramDetails(ctx, photo.ID)), details)
		expect(t, len(revisedCervigrams(t, s, 1, false)), 0)

		saveInstance(t, s, photo, nil)
		expect(t, revisedCervigrams(t, s, 1, false), []*record.CervigramEntry{{
			Facets:          photo.Facets(),
			Look:            details.Look,
			ClinicalContext: details.ClinicalContext,
			Markings:        []*record.Marking{{ID: 1, Signature: []byte{1}}, {ID: 2, Signature: []byte{2}}},
		}})

		deleteInstance(t, s, photo)
		expect(t, revisedCervigrams(t, s, 2, false), withoutSignatures)
	})
}
