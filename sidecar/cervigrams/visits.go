package cervigrams

import (
	"cmp"
	"context"
	"slices"

	"example.com/akin/sidecar/record"
)

// Visit is the cervigrams of one examination, in the order of their arrival. It has at least one.
type Visit []*record.Instance

// maxPhotographs bounds how many photographs of one patient are looked at.
const maxPhotographs = 1000

// Visits returns the other examinations of an image's patient that pass a filter, newest first.
// Those after the image's own are left out, unless withLater is set.
func (c *Cervigrams) Visits(
	ctx context.Context, present *record.Instance, within record.Filter, withLater bool,
) ([]Visit, error) {
	selection := record.Selection{Filter: onlyCervigrams(within), Patient: present.PatientKey()}
	images, err := c.catalogue.List(ctx, selection, maxPhotographs)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(images, func(a, b *record.Instance) int {
		return cmp.Or(
			cmp.Compare(b.StudyDate, a.StudyDate),
			cmp.Compare(a.StudyInstanceUID, b.StudyInstanceUID),
			cmp.Compare(a.ID, b.ID),
		)
	})

	var visits []Visit
	var study string
	// Several archives may hold one image.
	listed := map[string]bool{}
	for _, i := range images {
		later := present.StudyDate != "" && i.StudyDate > present.StudyDate
		if i.StudyInstanceUID == present.StudyInstanceUID || listed[i.SOPInstanceUID] || (later && !withLater) {
			continue
		}
		listed[i.SOPInstanceUID] = true
		if len(visits) == 0 || i.StudyInstanceUID != study {
			visits = append(visits, nil)
			study = i.StudyInstanceUID
		}
		last := len(visits) - 1
		visits[last] = append(visits[last], i)
	}
	return visits, nil
}

// onlyCervigrams narrows a filter to this kind.
func onlyCervigrams(filter record.Filter) record.Filter {
	if filter.AdmitsKind(record.Cervigram) {
		filter.Kinds = []record.Kind{record.Cervigram}
	} else {
		filter.Kinds = []record.Kind{}
	}
	return filter
}
