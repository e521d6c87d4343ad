package cervigrams

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/record"
)

// Visit is one examination of a patient.
type Visit struct {
	Time catalogue.StudyTime
	// Own tells that it is the examination of the image that was asked about.
	Own bool
	// Cases has at least one photograph. They are in the order of the stages, and within a stage in that of arrival.
	Cases []*Case

	// firstID is the ID of the photograph that arrived first.
	firstID int64
}

// VisitChoice says which examinations are wanted besides the earlier ones.
type VisitChoice struct{ Own, Later bool }

// maxPhotographs bounds how many photographs of one patient are looked at.
const maxPhotographs = 1000

// Visits returns the examinations of an image's patient that pass a filter, newest first.
// Those that cannot be told apart by their date and time are in the order of their arrival.
func (c *Cervigrams) Visits(
	ctx context.Context, present *record.Instance, within record.Filter, wanted VisitChoice,
) ([]*Visit, error) {
	selection := record.Selection{Filter: onlyCervigrams(within), Patient: present.PatientKey()}
	images, err := c.catalogue.List(ctx, selection, maxPhotographs)
	if err != nil {
		return nil, err
	}
	visits, err := c.groupByStudy(ctx, withoutCopies(images, present), present)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(visits, func(a, b *Visit) int {
		return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.firstID, a.firstID))
	})

	presentTime := catalogue.StudyTimeOf(present)
	isUnwanted := func(v *Visit) bool {
		if v.Own {
			return !wanted.Own
		}
		return !wanted.Later && presentTime.IsBefore(v.Time)
	}
	return slices.DeleteFunc(visits, isUnwanted), nil
}

// withoutCopies returns each UID once, in the order of arrival, although several archives may hold it.
// Of the present image it keeps the present archive's record, and of any other the oldest.
func withoutCopies(images []*record.Instance, present *record.Instance) []*record.Instance {
	slices.SortFunc(images, func(a, b *record.Instance) int { return cmp.Compare(a.ID, b.ID) })
	var distinct []*record.Instance
	listed := map[string]bool{}
	for _, i := range images {
		copiesPresent := i.SOPInstanceUID == present.SOPInstanceUID && i.ID != present.ID
		if !copiesPresent && !listed[i.SOPInstanceUID] {
			listed[i.SOPInstanceUID] = true
			distinct = append(distinct, i)
		}
	}
	return distinct
}

// groupByStudy makes a visit of each study among some images, which are in the order of their arrival.
func (c *Cervigrams) groupByStudy(
	ctx context.Context, images []*record.Instance, present *record.Instance,
) ([]*Visit, error) {
	var visits []*Visit
	byStudy := map[string]*Visit{}
	for _, i := range images {
		known, err := c.Case(ctx, i)
		if errors.Is(err, record.ErrNotFound) {
			// The image has been removed since it was listed.
			continue
		}
		if err != nil {
			return nil, err
		}
		visit := byStudy[i.StudyInstanceUID]
		if visit == nil {
			isOwn := i.StudyInstanceUID == present.StudyInstanceUID
			visit = &Visit{Time: catalogue.StudyTimeOf(i), Own: isOwn, firstID: i.ID}
			byStudy[i.StudyInstanceUID] = visit
			visits = append(visits, visit)
		}
		visit.Cases = append(visit.Cases, known)
	}
	for _, visit := range visits {
		slices.SortStableFunc(visit.Cases, func(a, b *Case) int {
			return cmp.Compare(placeInVisit(a.Stage), placeInVisit(b.Stage))
		})
	}
	return visits, nil
}

// placeInVisit orders the stages as an examination goes through them. An unknown stage comes last.
func placeInVisit(stage cervigram.Stage) int {
	if stage == cervigram.UnknownStage {
		return int(cervigram.Iodine) + 1
	}
	return int(stage)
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
