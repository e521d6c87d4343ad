// Package cohorts lists the images that pass a filter for use outside Akin, such as research or the training of a
// model. It decides their order, which image stands for a patient, and what may be said of each under a pseudonym.
//
// A cohort may have any length, and takes a bounded amount of memory. Package api encodes its table, and
// [Mask] and [COCO] encode its markings.
package cohorts

import (
	"context"
	"slices"

	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// pageSize is the most images that [Cohorts.Pages] passes on at a time.
const pageSize = 256

// Parts is what cohorts are drawn from.
type Parts struct {
	Cervigrams *cervigrams.Cervigrams
	Store      *store.Store
}

// Cohorts is safe for concurrent use.
type Cohorts struct {
	parts      Parts
	pseudonyms pseudonyms
	// placesPerScan is how many images one scan of the catalogue puts in order.
	placesPerScan int
}

// New returns the cohorts of an installation.
func New(parts Parts) *Cohorts {
	// The key is derived from the installation's secret, so the pseudonyms are unrelated to those of the audit log.
	key := parts.Store.KeyedHash("the key of cohorts")
	return &Cohorts{parts: parts, pseudonyms: pseudonyms{key: []byte(key)}, placesPerScan: defaultPlacesPerScan}
}

// Cohort says which images are wanted.
type Cohort struct {
	record.Selection
	// OnePerPatient keeps only one image of each patient: of the selected ones, one from the latest study.
	OnePerPatient bool
}

// Pages calls visit with all the images of a cohort, a page at a time, until it returns an error.
//
// The patients are in the order of their pseudonyms, and each patient's latest study comes first. The order of arrival
// would give away the true dates, since the shifted dates of neighbouring rows average out to them.
func (c *Cohorts) Pages(ctx context.Context, cohort Cohort, visit func([]*record.Instance) error) error {
	var last *place
	for {
		places, err := c.nextPlaces(ctx, cohort, last)
		if err != nil {
			return err
		}
		for page := range slices.Chunk(places, pageSize) {
			images, err := c.imagesAt(ctx, cohort, page)
			if err != nil {
				return err
			}
			if err := visit(images); err != nil {
				return err
			}
		}
		if len(places) < c.placesPerScan {
			return nil
		}
		last = new(places[len(places)-1])
	}
}

// imagesAt reads the records at some places. It leaves out an image that has been removed since the scan, or that has
// changed and no longer belongs there.
func (c *Cohorts) imagesAt(ctx context.Context, cohort Cohort, places []place) ([]*record.Instance, error) {
	ids := make([]int64, len(places))
	for n, p := range places {
		ids[n] = p.instance
	}
	byID, err := c.parts.Store.SelectedAmong(ctx, cohort.Selection, ids)
	if err != nil {
		return nil, err
	}
	var images []*record.Instance
	for _, p := range places {
		i := byID[p.instance]
		if i != nil && c.pseudonyms.ofPatient(i.PatientKey()) == p.patient {
			images = append(images, i)
		}
	}
	return images, nil
}
