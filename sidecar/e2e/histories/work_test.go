package histories

// This file says what Akin may show of people's work. The rule is that it shows the last thing that it acknowledged.
// Every exception is a function here, with its reason.

import (
	"fmt"
	"slices"
)

// none is the value of work that was never done, or that a person has taken back.
const none = "none"

const correctionTopic = "correction"

func markingTopic(author string) string { return "marking by " + author }

var (
	authors = []string{"Adler^Anna", "Berg^Britt"}
	topics  = []string{correctionTopic, markingTopic(authors[0]), markingTopic(authors[1])}
)

func correctionValue(code, person string) string { return code + " by " + person }

// markingValue names a marking by the place of its os, which differs in each marking of a history.
func markingValue(osX float64) string { return fmt.Sprintf("os at x=%.2f", osX) }

// work is one thing that people can state: a correction, an author's marking, or an examination's findings.
// No value but [none] is stated twice in a history, so work that shows in the wrong place is always noticed.
type work struct {
	// stated has the values that Akin acknowledged, oldest first.
	stated []string
	// allowed has the values that Akin may show now. It is the last one stated, unless an exception adds to it.
	allowed []string
	// attempted tells that the history has tried to state a value. Steps are chosen by it, as it depends on no race.
	attempted bool
}

func noWork() work { return work{allowed: []string{none}} }

// state records a value that Akin has acknowledged.
func (w *work) state(value string) {
	w.stated = append(w.stated, value)
	w.allowed = []string{value}
}

// maybeState records a value that went either here or elsewhere, because the image changed during the request.
func (w *work) maybeState(value string) {
	w.stated = append(w.stated, value)
	w.allow(value)
}

func (w *work) allow(values ...string) {
	for _, value := range values {
		if !w.allows(value) {
			w.allowed = append(w.allowed, value)
		}
	}
}

func (w *work) allows(value string) bool { return slices.Contains(w.allowed, value) }

// allWork returns the work of every picture and examination.
func (m *model) allWork() (all []*work) {
	for _, p := range m.pictures {
		for _, topic := range topics {
			all = append(all, p.work[topic])
		}
	}
	for _, e := range m.examinations {
		all = append(all, &e.findings)
	}
	return all
}

// mayHideFindings tells whether an examination lacks the picture on which its findings were given. Akin may then hide
// them until that returns, since other pixels under the same UIDs may show another woman.
func (m *model) mayHideFindings(e *examination) bool {
	lacksItsPicture := func(value string) bool {
		return !slices.ContainsFunc(m.objects, func(o *object) bool {
			return o.examination == e && o.present() && slices.Contains(o.picture.findingsGiven, value)
		})
	}
	return slices.ContainsFunc(e.findings.allowed, lacksItsPicture)
}

// move is a move of images from one examination to another.
type move struct {
	from, to *examination
	// whole is false where one image kept its UID, and changed both its study and its patient. Findings never follow it.
	whole bool
}

// moveExamination records that all the images which the archive holds of an examination are about to go to another.
//
// The findings must follow. They need not if an image of the examination is absent, as Akin may then hold that only a
// part has moved. Nor need they if Akin has never seen one of its images there, as it cannot tell that image from
// another woman's. If the other examination has a past of its own, its findings may stand.
func (m *model) moveExamination(from, to *examination, unseen []*object) {
	hasPast := slices.ContainsFunc(m.objects, func(o *object) bool { return o.examination == to })
	if !hasPast {
		to.findings.allowed = nil
		to.accession = from.accession
	}
	to.findings.allow(from.findings.allowed...)
	isLeftBehind := func(o *object) bool { return o.examination == from && !o.present() }
	isPartial := slices.ContainsFunc(m.objects, isLeftBehind) || slices.ContainsFunc(m.clashes, isLeftBehind)
	if isPartial || slices.ContainsFunc(unseen, func(o *object) bool { return o.examination == from }) {
		to.findings.allow(none)
	}
	from.findings.allow(none)
	from.movedTo = to
	to.movedTo = nil
	m.moves = append(m.moves, move{from: from, to: to, whole: true})
}

// obscureMoves is called when Akin may never see the unseen moves as they happened, because the archive has changed
// again or a backup is restored.
//
// Findings then need not follow a whole examination, since Akin may see only a part of it arrive. And two moves in a
// row look like one, so findings may go from the start of the first to the end of the second.
func (m *model) obscureMoves() {
	unseen := m.moves[m.seenMoves:]
	for n, later := range unseen {
		if later.whole {
			later.to.findings.allow(none)
			later.to.findings.allow(later.from.findings.allowed...)
			later.from.findings.allow(none)
		}
		for _, earlier := range unseen[:n] {
			if earlier.to == later.from {
				later.to.findings.allow(earlier.from.findings.allowed...)
				later.to.findings.allow(later.from.findings.allowed...)
				earlier.from.findings.allow(none)
			}
		}
	}
}

// akinHasSeenEverything is called once Akin has settled. From then on it has no excuse for an outdated belief.
func (m *model) akinHasSeenEverything() {
	m.seenMoves = len(m.moves)
	for _, o := range m.objects {
		if o.visible() {
			o.picture.owners = []*patient{o.examination.patient}
		}
	}
}

// allowErasure lets the work on a picture go if Akin may have believed it to be a forgotten patient's. If the picture
// lives on under another patient, Akin may then read any earlier value back from a report.
func (m *model) allowErasure() {
	for _, p := range m.pictures {
		if !slices.ContainsFunc(p.owners, func(owner *patient) bool { return owner.forgotten }) {
			continue
		}
		for _, w := range p.work {
			w.allow(none)
			w.allow(w.stated...)
		}
	}
	for _, unseen := range m.moves[m.seenMoves:] {
		if unseen.from.patient.forgotten {
			m.obscureMoves()
		}
	}
}

// backup is a backup file, and the state of the model when it was taken.
type backup struct {
	path      string
	work      map[*work]work
	owners    map[*picture][]*patient
	objects   int
	seenMoves int
}

func (m *model) recordBackup(path string) {
	b := &backup{
		path:      path,
		work:      map[*work]work{},
		owners:    map[*picture][]*patient{},
		objects:   len(m.objects),
		seenMoves: m.seenMoves,
	}
	for _, w := range m.allWork() {
		b.work[w] = work{stated: slices.Clone(w.stated), allowed: slices.Clone(w.allowed)}
	}
	for _, p := range m.pictures {
		b.owners[p] = slices.Clone(p.owners)
	}
	m.backup = b
}

// recordRestore says what a restore may lose: work since the backup, unless a report in the archive holds it.
//
// Findings are never reported, so those since the backup may always be lost. A correction or marking, or the taking
// back of one, must survive if one of the given reports is current, states it, and is about an image that the archive
// holds with that picture for that patient. Work from before the backup must survive in any case.
func (m *model) recordRestore(reports []*report) {
	for _, w := range m.allWork() {
		saved, existed := m.backup.work[w]
		if !existed {
			saved = noWork()
		}
		w.allowed = slices.Clone(saved.allowed)
		w.allow(w.stated[len(saved.stated):]...)
	}
	for _, r := range currentReports(reports) {
		o := m.holder(r.imageUID)
		if o != nil && o.examination.patient.id == r.patientID {
			m.requireReadBack(o.picture, r, reports)
		}
	}

	// Akin's beliefs go back to those of the backup, and the patients who were forgotten since are erased again.
	m.seenMoves = m.backup.seenMoves
	m.obscureMoves()
	for p, owners := range m.backup.owners {
		p.owners = append(p.owners, owners...)
	}
	for _, o := range m.objects[m.backup.objects:] {
		if o.forgotten() {
			o.picture.owners = append(o.picture.owners, o.examination.patient)
		}
	}
	m.allowErasure()
}

// requireReadBack rules out the values that are older than the one which a current report states.
func (m *model) requireReadBack(p *picture, current *report, reports []*report) {
	requireFrom := func(w *work, position int) {
		sinceBackup := position >= len(m.backup.work[w].stated)
		if sinceBackup {
			w.allowed = slices.Clone(w.stated[position:])
		}
	}
	topic, value := current.work()
	if value != none {
		requireFrom(p.work[topic], slices.Index(p.work[topic].stated, value))
		return
	}
	// A withdrawal or a model's report shows that work was taken back only by superseding the report of that work.
	for _, earlier := range reports {
		topic, value := earlier.work()
		if value == none || !slices.Contains(current.predecessors, earlier.uid) {
			continue
		}
		w := p.work[topic]
		next := slices.Index(w.stated, value) + 1
		if next > 0 && next < len(w.stated) && w.stated[next] == none {
			requireFrom(w, next)
		}
	}
}
