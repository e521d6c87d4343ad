package main

import (
	"fmt"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/sidecar/radiographs/header"
)

// An outcome is what Akin made of an arrival.
type outcome struct {
	radiograph
	tag, pixelCode irma.Code
	// report is irma.Unknown if there is none.
	report irma.Code
	// inReview and inAudit tell that the image is listed for an unsure body part, and for a contradicted one.
	inReview, inAudit bool
}

// isRight tells that a code states the true body part and view.
func (r radiograph) isRight(code irma.Code) bool {
	return strings.HasPrefix(code.Stated(irma.Anatomy), r.part) && strings.HasPrefix(code.Stated(irma.Direction), r.view)
}

// isWrong tells that a code contradicts the true body part or view. One that is neither right nor wrong is vague.
func (r radiograph) isWrong(code irma.Code) bool {
	return code.Conflicts(irma.Unknown.WithAxis(irma.Anatomy, r.part).WithAxis(irma.Direction, r.view))
}

// headerAlone returns what a reader of the header would answer, who believes the description before the body part.
func (r radiograph) headerAlone() irma.Code {
	h := r.header
	if h.SeriesDescription != "" {
		h.BodyPartExamined = ""
	}
	return new(header.Labeller).Label(h)
}

// misnamesThePart tells that any attribute of the header names another body part.
func (r radiograph) misnamesThePart() bool {
	for _, w := range new(header.Labeller).Witnesses(r.header) {
		if len(w.Anatomy) > 0 && r.isWrong(w.Anatomy[0]) {
			return true
		}
	}
	return false
}

func printScores(site, folds string, outcomes []outcome) {
	count := func(test func(o outcome) bool) (n int) {
		for _, o := range outcomes {
			if test(o) {
				n++
			}
		}
		return n
	}
	share := func(test func(o outcome) bool) string { return percent(count(test), len(outcomes)) }
	needsRepair := func(o outcome) bool { return partOf(o.header) != o.part }

	reports := count(func(o outcome) bool { return !o.report.IsUnknown() })
	wrongReports := count(func(o outcome) bool { return o.isWrong(o.report) })
	repairs := count(func(o outcome) bool { return needsRepair(o) && o.isRight(o.report) })
	found := count(func(o outcome) bool { return o.inAudit && o.misnamesThePart() })
	rig.Row(site, folds, len(outcomes),
		share(func(o outcome) bool { return o.isRight(o.headerAlone()) }),
		share(func(o outcome) bool { return o.isRight(o.pixelCode) }),
		share(func(o outcome) bool { return o.isRight(o.tag) }),
		share(func(o outcome) bool { return o.isRight(o.report) }),
		fmt.Sprintf("%s (%d of %d)", percent(wrongReports, reports), wrongReports, reports),
		percent(repairs, count(needsRepair)),
		share(func(o outcome) bool { return o.inReview }),
		percent(found, count(outcome.misnamesThePart)),
		percent(found, count(func(o outcome) bool { return o.inAudit })),
	)
}
