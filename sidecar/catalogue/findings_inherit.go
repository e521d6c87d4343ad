package catalogue

import (
	"cmp"
	"context"
	"slices"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// inheritFindings returns the work that gives every image of an examination the findings that belong to it. Those are
// the examination's own, or else those of an examination that has moved here as a whole.
func inheritFindings(ctx context.Context, q store.Queries, i *record.Instance) ([]*record.Work, error) {
	// Nearly every image that arrives ends here.
	hasWork, err := q.StudyHasWork(ctx, i.StudyInstanceUID)
	if err != nil || !hasWork {
		return nil, err
	}
	exam := examinationOf(i)
	images, err := exam.images(ctx, q)
	if err != nil {
		return nil, err
	}
	own, err := exam.findings(ctx, q)
	if err != nil {
		return nil, err
	}
	findings, err := findingsThatBelong(ctx, q, i, images, own)
	if err != nil || findings == nil {
		return nil, err
	}

	var inherited []*record.Work
	ownWithNew := append(slices.Clone(own), findings)
	for _, image := range images {
		work := studyFindingsOn(image, findings.Act)
		onThisPicture := own.Where(func(w *record.Work) bool { return w.Pixels == image.Pixels })
		if !onThisPicture.Has(work) {
			inherited = append(inherited, work)
		}
		moved, err := imageFindingsThatMoved(ctx, q, image, ownWithNew)
		if err != nil {
			return nil, err
		}
		inherited = append(inherited, moved...)
	}
	return inherited, nil
}

// findingsThatBelong returns the findings of the study that an image has arrived in, or nil. It is given the images of
// that examination, and its own findings.
func findingsThatBelong(
	ctx context.Context, q store.Queries, i *record.Instance, images []*record.Instance, own record.History,
) (*record.Work, error) {
	// Findings count only while one of their pictures is here. Otherwise the UIDs may now name someone else's.
	given := own.Where(func(w *record.Work) bool { return !w.Placeholder })
	if slices.ContainsFunc(images, hasPictureIn(given)) {
		return own.Latest(record.StudyFindingsTopic(i.Kind)), nil
	}
	moved, err := findingsThatMoved(ctx, q, i, images)
	if err != nil || moved != nil {
		return moved, err
	}
	placeholders := own.Where(func(w *record.Work) bool { return w.Placeholder })
	if slices.ContainsFunc(images, hasPictureIn(placeholders)) {
		return placeholders.Latest(record.StudyFindingsTopic(i.Kind)), nil
	}
	return nil, nil
}

// leftBehind records that a picture has come from another examination, and that the findings of that one stay there.
// It withdraws nothing that a person says: it has no time, and so comes first in every history.
var leftBehind = &record.Work{Act: record.Act{Withdrawn: true}}

// findingsThatMoved returns the findings of an earlier examination that these images make up, as they do when an
// archive corrects a patient and gives the same pictures new UIDs. It returns [leftBehind] if they are another
// examination, and nil if there are no earlier findings or the move is not complete.
func findingsThatMoved(
	ctx context.Context, q store.Queries, i *record.Instance, images []*record.Instance,
) (*record.Work, error) {
	topic := record.StudyFindingsTopic(i.Kind)
	history, err := q.History(ctx, i.Archive, i.Pixels)
	history = history.Where(func(w *record.Work) bool { return w.Topic == topic })
	if err != nil || len(history) == 0 {
		return nil, err
	}
	lastStored := slices.MaxFunc(history, func(a, b *record.Work) int { return cmp.Compare(a.ID, b.ID) })
	source := examinationOfWork(i.Kind, lastStored)
	if source == examinationOf(i) {
		return nil, nil
	}
	findings, err := source.findings(ctx, q)
	if err != nil {
		return nil, err
	}
	for _, image := range images {
		if wasFiledWrongly(image, source, findings) || !hasPictureIn(findings)(image) {
			return leftBehind, nil
		}
	}

	stillThere, err := source.images(ctx, q)
	if err != nil {
		return nil, err
	}
	for _, left := range stillThere {
		samePicture := func(image *record.Instance) bool { return image.Pixels == left.Pixels }
		if !slices.ContainsFunc(images, samePicture) {
			return nil, nil
		}
	}
	return findings.Latest(topic), nil
}

// imageFindingsThatMoved returns a copy of the latest findings of an image's picture, if they were given under another
// patient key in an examination that has since moved here. Such an examination shares an act with ofStudy, which is the
// work on the findings of the image's present study.
func imageFindingsThatMoved(
	ctx context.Context, q store.Queries, i *record.Instance, ofStudy record.History,
) ([]*record.Work, error) {
	history, err := q.History(ctx, i.Archive, i.Pixels)
	if err != nil {
		return nil, err
	}
	cameAlong := func(w *record.Work) bool { return !w.At.IsZero() && slices.ContainsFunc(ofStudy, w.IsSameAct) }
	for _, w := range slices.Backward(history) {
		if w.Topic != record.ImageFindingsTopic {
			continue
		}
		copied := record.NewWork(i, w.Topic, w.Act)
		if history.Has(copied) {
			return nil, nil
		}
		source := examinationOfWork(i.Kind, w)
		findings, err := source.findings(ctx, q)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(findings, cameAlong) && !wasFiledWrongly(i, source, findings) {
			return []*record.Work{copied}, nil
		}
	}
	return nil, nil
}

// wasFiledWrongly tells that an image has gone to another patient's examination, rather than with its own.
// The findings of its former examination were then given for the other patient.
func wasFiledWrongly(i *record.Instance, former examination, findings record.History) bool {
	if former.patient == i.PatientKey() || former.study == i.StudyInstanceUID {
		return false
	}
	// An archive that gives a whole study a new UID renews those of its images too.
	keptItsUID := slices.ContainsFunc(findings, func(w *record.Work) bool { return w.ImageUID == i.SOPInstanceUID })
	topic := record.StudyFindingsTopic(i.Kind)
	header := headerOf(i)
	contradicts := func(w *record.Work) bool { return w != nil && w.Examination.Contradicts(header) }
	// The headers of one study need not all have the same attributes, so the picture's own former one counts too.
	onThisPicture := findings.Where(func(w *record.Work) bool { return w.Pixels == i.Pixels })
	return keptItsUID || contradicts(findings.Latest(topic)) || contradicts(onThisPicture.Latest(topic))
}

// hasPictureIn returns a test for the images that some work is on.
func hasPictureIn(work record.History) func(*record.Instance) bool {
	return func(i *record.Instance) bool {
		return slices.ContainsFunc(work, func(w *record.Work) bool { return w.Pixels == i.Pixels })
	}
}
