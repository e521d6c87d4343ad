package cohorts

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strconv"

	"example.com/akin/sidecar/store"
)

// defaultPlacesPerScan bounds the memory of a cohort. A scan holds twice as many places, of 24 bytes each: 24 MB.
const defaultPlacesPerScan = 500_000

// place is where an image stands in the order of a cohort.
type place struct {
	instance int64
	// date is the study date as the number YYYYMMDD, or 0.
	date    int32
	patient patientPseudonym
}

func comparePlaces(a, b place) int {
	byPatient := bytes.Compare(a.patient[:], b.patient[:])
	if byPatient != 0 {
		return byPatient
	}
	return cmp.Or(cmp.Compare(b.date, a.date), cmp.Compare(b.instance, a.instance))
}

func samePatient(a, b place) bool { return a.patient == b.patient }

// nextPlaces returns the places that follow the last one, in order, or the first places for nil.
//
// The database cannot sort by pseudonym, and a whole cohort may not fit in memory. So this scans the selected images
// and keeps only the first placesPerScan of them. A longer cohort takes several scans.
func (c *Cohorts) nextPlaces(ctx context.Context, cohort Cohort, last *place) ([]place, error) {
	isDone := func(p place) bool {
		if last == nil {
			return false
		}
		patientIsDone := cohort.OnePerPatient && samePatient(p, *last)
		return patientIsDone || comparePlaces(p, *last) <= 0
	}

	var places []place
	keepFirst := func() {
		slices.SortFunc(places, comparePlaces)
		if cohort.OnePerPatient {
			places = slices.CompactFunc(places, samePatient)
		}
		places = places[:min(len(places), c.placesPerScan)]
	}
	err := c.parts.Store.EachStudied(ctx, cohort.Selection, func(image *store.Studied) {
		// An empty date gives 0.
		date, _ := strconv.ParseInt(image.Date, 10, 32)
		p := place{instance: image.Instance, date: int32(date), patient: c.pseudonyms.ofPatient(image.Patient)}
		if isDone(p) {
			return
		}
		places = append(places, p)
		if len(places) == 2*c.placesPerScan {
			keepFirst()
		}
	})
	keepFirst()
	return places, err
}
