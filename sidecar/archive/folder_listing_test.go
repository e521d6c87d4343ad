package archive

import "testing"

func TestAFolderTellsHowFarItsListingHasCome(t *testing.T) {
	f := &folder{files: map[string]fileRecord{"a": {}, "b": {}, "c": {}, "d": {}}}
	for cursor, want := range map[string]float64{"a": 0.25, "d": 1} {
		if share, err := f.ShareBefore(t.Context(), cursor); share != want || err != nil {
			t.Errorf("at %q the share is %g, %v; want %g", cursor, share, err, want)
		}
	}
}
