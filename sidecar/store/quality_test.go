package store

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"example.com/akin/sidecar/record"
)

func TestQualityCountsFollowEveryChangeOfTheImages(t *testing.T) {
	inBothDatabases(t, func(t *testing.T, s *Store) {
		random := rand.New(rand.NewPCG(3, 4))
		present := map[string]*record.Instance{}
		update(t, s, func(ctx context.Context, tx *Tx) {
			for range 300 {
				uid := strconv.Itoa(random.IntN(60))
				stored := present[uid]
				if stored != nil && random.IntN(3) == 0 {
					must(t, tx.DeleteInstance(ctx, stored))
					delete(present, uid)
					continue
				}
				i := randomInstance(random, uid)
				if stored != nil {
					i.ID = stored.ID
				}
				must(t, tx.SaveInstance(ctx, i, nil))
				present[uid] = i
			}
		})

		want := map[string]int{}
		for _, i := range present {
			if i.Kind != record.Radiograph || i.Archive != "a" {
				continue
			}
			station := i.Attribute(record.StationAttribute)
			cell := fmt.Sprintf("%.6s %s", i.StudyDate, station)
			want[cell]++
			if i.Flaws()&record.Turned != 0 {
				want[cell+" turned"]++
			}
			if i.Confusion() != "" {
				want[cell+" wrong"]++
				want[string(i.Confusion())+" "+station]++
			}
		}

		selection := record.QualitySelection{Archives: []string{"a"}}
		counts, err := s.QualityCounts(t.Context(), selection)
		must(t, err)
		confusions, err := s.Confusions(t.Context(), selection, 100)
		must(t, err)
		counted := map[string]int{}
		for _, n := range counts {
			cell := n.Month + " " + n.Station
			counted[cell] = n.Images
			if n.Turned != 0 {
				counted[cell+" turned"] = n.Turned
			}
			if n.WrongHeader != 0 {
				counted[cell+" wrong"] = n.WrongHeader
			}
		}
		for _, n := range confusions {
			counted[string(n.Confusion)+" "+n.Station] = n.Images
		}
		expect(t, counted, want)
		expect(t, got(s.QualityMonths(t.Context(), record.QualitySelection{}, 2)), []string{"202402", "202401"})
	})
}

func TestAPictureIsSharedWhileAnArchiveHasItUnderTwoPatients(t *testing.T) {
	inBothDatabases(t, func(t *testing.T, s *Store) {
		save := func(uid, archive, patient string) *record.Instance {
			i := newInstance(uid, record.Radiograph, patient)
			i.Archive = archive
			i.Pixels = "same"
			saveInstance(t, s, i, nil)
			return i
		}
		shared := func() any { return count(s.SharedPictures(t.Context(), ofKind(record.Radiograph), 99, 10)) }
		first := save("1", "a", "Ann")
		save("2", "b", "Bob")
		expect(t, shared(), 0)
		save("3", "a", "Bob")
		save("4", "a", "Bob")
		expect(t, shared(), 1)
		expect(t, count(s.InstancesOfPicture(t.Context(), "a", "same", 10)), 2)
		deleteInstance(t, s, first)
		expect(t, shared(), 0)
	})
	query, args := sharedPicturesQuery(ofKind(record.Radiograph, "a"), 0, 10)
	explain(t, openSQLite(t), query, args).mustStartWith("instances_sharing_pictures")
}
