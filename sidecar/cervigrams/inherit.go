package cervigrams

import (
	"cmp"
	"context"
	"slices"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// inheritFindings returns the work that gives every photograph of an image's examination the findings that belong to
// it. Those are the examination's own, or else those of an examination that has moved here as a whole.
func inheritFindings(ctx context.Context, q store.Queries, i *record.Instance) ([]*record.Work, error) {
	exam := examinationOf(i)
	photographs, err := exam.photographs(ctx, q)
	if err != nil {
		return nil, err
	}
	own, err := exam.findings(ctx, q)
	if err != nil {
		return nil, err
	}

	// Findings count only while one of their pictures is here. Otherwise the UIDs may now name someone else's.
	var findings *record.Work
	if slices.ContainsFunc(photographs, hasPictureIn(own)) {
		findings = own.Latest(record.FindingsTopic)
	} else if findings, err = findingsThatMoved(ctx, q, i, photographs); findings == nil {
		return nil, err
	}

	var inherited []*record.Work
	for _, photograph := range photographs {
		work := findingsOn(photograph, findings.Act)
		ofOtherPicture := func(w *record.Work) bool { return w.Pixels != photograph.Pixels }
		if !slices.DeleteFunc(slices.Clone(own), ofOtherPicture).Has(work) {
			inherited = append(inherited, work)
		}
	}
	return inherited, nil
}

// leftBehind stands for the findings of a photograph that has come from another examination without its findings.
// It is stored so that they do not follow it later either. Having no time, it is older than anything a person says.
var leftBehind = &record.Work{Act: record.Act{Withdrawn: true}}

// findingsThatMoved returns the findings of an earlier examination that these photographs make up, as they do when an
// archive corrects a patient and gives the same pictures new UIDs. It returns [leftBehind] if they are another
// examination, and nil if there are no earlier findings or the move is not complete.
func findingsThatMoved(
	ctx context.Context, q store.Queries, i *record.Instance, photographs []*record.Instance,
) (*record.Work, error) {
	history, err := q.History(ctx, i.Archive, i.Pixels)
	history = slices.DeleteFunc(history, func(w *record.Work) bool { return w.Topic != record.FindingsTopic })
	if err != nil || len(history) == 0 {
		return nil, err
	}
	lastStored := slices.MaxFunc(history, func(a, b *record.Work) int { return cmp.Compare(a.ID, b.ID) })
	source := examination{lastStored.Archive, lastStored.Patient, lastStored.Study}
	findings, err := source.findings(ctx, q)
	if err != nil {
		return nil, err
	}
	for _, photograph := range photographs {
		if wasFiledWrongly(photograph, source, findings) || !hasPictureIn(findings)(photograph) {
			return leftBehind, nil
		}
	}

	stillThere, err := source.photographs(ctx, q)
	if err != nil {
		return nil, err
	}
	for _, left := range stillThere {
		samePicture := func(photograph *record.Instance) bool { return photograph.Pixels == left.Pixels }
		if !slices.ContainsFunc(photographs, samePicture) {
			return nil, nil
		}
	}
	return findings.Latest(record.FindingsTopic), nil
}

// wasFiledWrongly tells that a photograph has gone to another patient's examination, rather than with its own.
// The findings of its former examination were then given for the other patient.
func wasFiledWrongly(photograph *record.Instance, former examination, findings record.History) bool {
	if former.patient == photograph.PatientKey() || former.study == photograph.StudyInstanceUID {
		return false
	}
	// An archive that gives a whole study a new UID renews those of its images too.
	keptItsUID := slices.ContainsFunc(findings, func(w *record.Work) bool { return w.ImageUID == photograph.SOPInstanceUID })
	return keptItsUID || findings.Latest(record.FindingsTopic).Examination.Contradicts(headerOf(photograph))
}

// hasPictureIn returns a test for the images that some work is on.
func hasPictureIn(work record.History) func(*record.Instance) bool {
	return func(i *record.Instance) bool {
		return slices.ContainsFunc(work, func(w *record.Work) bool { return w.Pixels == i.Pixels })
	}
}
