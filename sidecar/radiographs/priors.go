package radiographs

import (
	"cmp"
	"context"
	"slices"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/record"
)

// maxImagesOfPatient bounds how many of a patient's images are read. Only an ID that many people share, such as that of
// unidentified emergencies, comes near it. Those that were indexed last are read.
const maxImagesOfPatient = 2000

// Prior is an image of the same patient and body part as another, from a study that is not known to be later.
type Prior struct {
	Image *record.Instance
	// Side compares the sides of the body. It is [Same] for a body part that has no side, such as the chest.
	Side Likeness
	// View compares the kinds of view, such as frontal or lateral.
	View Likeness
	// Earlier is false where the order of the two studies is unknown. That is so if either has no date, or if they are
	// of one day and their times do not tell.
	Earlier bool

	// detail compares the tags within the body part, where a finger differs from a hand.
	detail Likeness
	// projection compares the views more finely, where PA differs from AP.
	projection Likeness
	studied    catalogue.StudyTime
}

// IsLike tells that the prior is known to be earlier, and to show the same thing on the same side in the same view.
func (p Prior) IsLike() bool {
	return p.Earlier && p.Side == Same && p.View == Same && p.detail != Different
}

// Priors returns the priors of a radiograph that pass a filter, best first. The body part, the side and the view are
// those of the tags. A radiograph whose body part is unknown has no priors.
//
// Those of the other side come last, and before them those that are not known to be earlier. Apart from that, the same
// side comes first, then the same view, and then the latest study. Each picture is listed once.
func (r *Radiographs) Priors(ctx context.Context, present *record.Instance, within record.Filter) ([]Prior, error) {
	if present.Kind != record.Radiograph {
		return nil, ErrNotRadiograph
	}
	code, _ := present.Tag()
	part := bodyPart(code)
	if part == "" {
		return nil, nil
	}
	images, err := r.radiographsOfPatient(ctx, present, record.Selection{Filter: within})
	if err != nil {
		return nil, err
	}

	// A picture of the present study is no prior, even if a copy of it was filed under an earlier study.
	listed := pictureSet{}
	listed.add(present)
	var candidates []Prior
	presentTime := catalogue.StudyTimeOf(present)
	for _, i := range images {
		itsCode, _ := i.Tag()
		switch {
		case i.StudyInstanceUID == present.StudyInstanceUID:
			listed.add(i)
		case bodyPart(itsCode) == part:
			candidate := r.compareWith(present, i)
			candidate.Earlier = candidate.studied.IsBefore(presentTime)
			if !presentTime.IsBefore(candidate.studied) {
				candidates = append(candidates, candidate)
			}
		}
	}

	// Of the copies of a picture, the one in the earliest study stands for all. A picture that was imported again often
	// bears the date of the import.
	slices.SortStableFunc(candidates, func(a, b Prior) int {
		return cmp.Or(trueFirst(a.Earlier, b.Earlier), a.studied.Compare(b.studied))
	})
	var priors []Prior
	for _, candidate := range candidates {
		if listed.add(candidate.Image) {
			priors = append(priors, candidate)
		}
	}
	slices.SortStableFunc(priors, bestFirst)
	return priors, nil
}

// LatestLikePrior returns the latest of the [Radiographs.Priors] for which [Prior.IsLike] holds, or nil.
func (r *Radiographs) LatestLikePrior(
	ctx context.Context, present *record.Instance, within record.Filter,
) (*record.Instance, error) {
	priors, err := r.Priors(ctx, present, within)
	if err != nil {
		return nil, err
	}
	first := slices.IndexFunc(priors, Prior.IsLike)
	if first < 0 {
		return nil, nil
	}
	return priors[first].Image, nil
}

// RestOfStudy returns the other radiographs of an image's study that pass a filter, in the order of their series and
// instance numbers. Each picture is listed once.
func (r *Radiographs) RestOfStudy(
	ctx context.Context, present *record.Instance, within record.Filter,
) ([]*record.Instance, error) {
	if present.Kind != record.Radiograph {
		return nil, ErrNotRadiograph
	}
	images, err := r.radiographsOfPatient(ctx, present, record.Selection{Filter: within, Study: present.StudyInstanceUID})
	if err != nil {
		return nil, err
	}
	listed := pictureSet{}
	listed.add(present)
	var others []*record.Instance
	for _, i := range images {
		if listed.add(i) {
			others = append(others, i)
		}
	}
	slices.SortStableFunc(others, func(a, b *record.Instance) int {
		return cmp.Or(
			compareNumbers(a.Numbers.Series, b.Numbers.Series),
			compareNumbers(a.Numbers.Instance, b.Numbers.Instance),
		)
	})
	return others, nil
}

// radiographsOfPatient returns the selected radiographs that have an image's patient key. Those in the image's own
// archive come first, so that they stand for their copies in other archives.
func (r *Radiographs) radiographsOfPatient(
	ctx context.Context, present *record.Instance, selection record.Selection,
) ([]*record.Instance, error) {
	if !selection.AdmitsKind(record.Radiograph) {
		return nil, nil
	}
	selection.Kinds = []record.Kind{record.Radiograph}
	selection.Patient = present.PatientKey()
	images, err := r.parts.Catalogue.List(ctx, selection, maxImagesOfPatient)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(images, func(a, b *record.Instance) int {
		return cmp.Or(trueFirst(a.Archive == present.Archive, b.Archive == present.Archive), cmp.Compare(a.ID, b.ID))
	})
	return images, nil
}

// compareWith returns an image as a prior of the present one, but for the order of their studies.
func (r *Radiographs) compareWith(present, i *record.Instance) Prior {
	presentCode, _ := present.Tag()
	code, _ := i.Tag()
	return Prior{
		Image:      i,
		Side:       r.compareSides(present, i),
		View:       comparePositions(presentCode.Stated(irma.Direction), code.Stated(irma.Direction), viewPositions),
		projection: comparePositions(presentCode.Stated(irma.Direction), code.Stated(irma.Direction), projectionPositions),
		detail:     compareDetails(presentCode, code),
		studied:    catalogue.StudyTimeOf(i),
	}
}

// bestFirst is the order of [Radiographs.Priors].
func bestFirst(a, b Prior) int {
	return cmp.Or(
		trueFirst(a.Side != Different, b.Side != Different),
		trueFirst(a.Earlier, b.Earlier),
		cmp.Compare(a.Side, b.Side),
		cmp.Compare(a.View, b.View),
		trueFirst(a.detail != Different, b.detail != Different),
		b.studied.Compare(a.studied),
		cmp.Compare(a.projection, b.projection),
	)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// compareNumbers orders whole numbers that are written without leading zeros.
func compareNumbers(a, b string) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// pictureSet holds the UIDs and the pixel digests of some images. Either one makes another image a copy.
type pictureSet map[string]bool

// add enters an image, and tells whether it is a copy of none that was entered before.
func (s pictureSet) add(i *record.Instance) bool {
	isCopy := s[i.SOPInstanceUID] || s[i.Pixels]
	s[i.SOPInstanceUID] = true
	s[i.Pixels] = true
	return !isCopy
}
