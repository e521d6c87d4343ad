package box

import "image"

// The sides are in units of the image's mean side. All these were chosen on folds 0 to 2 of the data in
// docs/methods.md.
const (
	// surroundingsSide is the least side of an area that tells one place in the body from another.
	surroundingsSide = 0.6
	// roughSide and fineSide are the least sides of an area that a miniature and a working copy resolve.
	roughSide = 0.2
	fineSide  = 0.05

	// gridCells is about how many cells each of these areas is divided into.
	gridCells = 56
	// These are the samples along the side of a cell.
	miniatureSamples   = 4
	workingCopySamples = 6
)

// A Query is a box on a radiograph, prepared for comparison. It is safe for concurrent use.
type Query struct {
	box    area
	slider *slider
	// Each template covers the box, grown to its least side. The first two are for miniatures.
	surroundings, rough, fine *template
}

// NewQuery prepares a box on an upright working copy. The box must lie within the image, and neither may be empty.
func NewQuery(workingCopy *image.Gray, box Rect) *Query {
	w := new(workspace)
	extent := extentOf(workingCopy)
	q := &Query{box: areaOf(box, extent)}

	miniature := newPicture(&w.picture, Miniature(workingCopy))
	surroundings := gridOver(q.box.grown(surroundingsSide, extent), miniatureSamples)
	q.slider = newSlider(w, miniature, extent, surroundings.area)
	q.surroundings = newTemplate(w, surroundings, miniature)
	q.rough = newTemplate(w, gridOver(q.box.grown(roughSide, extent), miniatureSamples), miniature)

	fine := gridOver(q.box.grown(fineSide, extent), workingCopySamples)
	q.fine = newTemplate(w, fine, pictureAround(&w.picture, workingCopy, fine, samePlace))
	return q
}

// A location is where the box has been found in one candidate, and what the candidate shows there.
type location struct {
	// candidate is the candidate's number, and extent its width and height.
	candidate int
	extent    point
	// surroundings and rough are from the miniature.
	surroundings, rough fit
	// fine is from the working copy if isCloseUp is set, and otherwise from the miniature too.
	fine      fit
	isCloseUp bool
}

// locate finds the box in a candidate's miniature.
func (q *Query) locate(w *workspace, miniature *image.Gray) *location {
	candidate := newPicture(&w.picture, miniature)
	oneWayRound := func(mirrored bool) *location {
		l := &location{extent: extentOf(miniature)}
		start := q.slider.slide(w, candidate, l.extent, mirrored)
		l.surroundings = q.surroundings.align(w, candidate, start)
		l.rough = q.rough.align(w, candidate, l.surroundings.pose)
		return l
	}
	best, mirrored := oneWayRound(false), oneWayRound(true)
	if mirrored.surroundings.cosine+mirrored.rough.cosine > best.surroundings.cosine+best.rough.cosine {
		best = mirrored
	}
	best.fine = q.fine.fitAt(w, candidate, best.rough.pose)
	return best
}

// closeUp aligns the box in a candidate's working copy, starting from where its miniature has it.
func (q *Query) closeUp(w *workspace, workingCopy *image.Gray, l *location) {
	candidate := pictureAround(&w.picture, workingCopy, q.fine.grid, l.rough.pose)
	l.fine = q.fine.align(w, candidate, l.rough.pose)
	l.isCloseUp = true
}
