package store

import (
	"testing"

	"example.com/akin/sidecar/record"
)

func TestACohortsScanReadsEachSelectedImageOnce(t *testing.T) {
	inBothDatabases(t, func(t *testing.T, s *Store) {
		mammogram := oldMatch()
		saveInstance(t, s, mammogram, nil)
		addRecentRows(t, s, studiedPageSize+1)
		onlyCR := record.Selection{Filter: record.Filter{Header: modalities("CR")}}

		var ids []int64
		distinct := map[int64]bool{}
		must(t, s.EachStudied(t.Context(), onlyCR, func(image *Studied) {
			ids = append(ids, image.Instance)
			distinct[image.Instance] = true
		}))
		expect(t, len(ids), studiedPageSize+1)
		expect(t, len(distinct), len(ids))

		selected, err := s.SelectedAmong(t.Context(), onlyCR, []int64{mammogram.ID, ids[0]})
		must(t, err)
		if len(selected) != 1 || selected[ids[0]] == nil {
			t.Errorf("got %v", selected)
		}
	})
}
