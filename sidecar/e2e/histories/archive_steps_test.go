package histories

// This file has the steps that change what the archive holds, or that send Akin an image.

import (
	"net/http"
	"slices"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/testrig/akintest"
)

// put stores an object in the archive, in place of any other with its UID.
func (h *history) put(o *object) {
	h.checkNotRecreated(o.examination.patient)
	if old := h.holder(o.uid); old != nil {
		// Orthanc overwrites an instance only within the same patient, study and series. Otherwise it would keep both.
		if old.examination != o.examination || old.seriesUID != o.seriesUID {
			h.remove(old)
		}
		old.orthancID = ""
	}
	h.recordStored(o, h.pacs.store(h.dataset(o)))
}

func (h *history) recordStored(o *object, orthancID string) {
	o.orthancID = orthancID
	o.examination.patient.deleted = false
	o.picture.owners = append(o.picture.owners, o.examination.patient)
	if !slices.Contains(h.objects, o) {
		h.objects = append(h.objects, o)
	}
}

func (h *history) remove(o *object) {
	h.pacs.do(http.MethodDelete, "/instances/"+o.orthancID, nil)
	o.orthancID = ""
}

// removePatient deletes a patient from the archive, with all images and reports.
func (h *history) removePatient(p *patient) {
	if id, held := h.pacs.patients()[p.id]; held {
		h.pacs.do(http.MethodDelete, "/patients/"+id, nil)
	}
	for _, o := range h.objects {
		if o.examination.patient == p {
			o.orthancID = ""
		}
	}
	p.deleted = true
}

func (h *history) newObject(e *examination, p *picture) *object {
	return &object{uid: h.newUID(), seriesUID: e.studyUID + ".1", examination: e, picture: p}
}

// pickVisible returns an object that the archive holds, and whose patient is not forgotten.
func (h *history) pickVisible() (*object, bool) {
	return pick(h.random, where(h.objects, (*object).visible))
}

// anotherPatient returns a new patient, or a known one who is neither the given one nor forgotten.
func (h *history) anotherPatient(than *patient) *patient {
	known, ok := pick(h.random, where(h.patients, func(p *patient) bool { return p != than && !p.forgotten }))
	if ok && h.oneIn(2) {
		return known
	}
	return h.newPatient()
}

// store stores one or two new pictures, mostly as a new examination. It may be a forgotten patient's.
func (h *history) store() bool {
	h.obscureMoves()
	e, ok := pick(h.random, where(h.examinations, func(e *examination) bool { return e.movedTo == nil }))
	if !ok || len(h.examinations) < 2 || !h.oneIn(3) {
		// The kinds take turns, so that every history has both.
		ofCervix := len(h.examinations)%2 == 0
		e = h.examinationOf(h.anotherPatient(nil), h.newUID(), ofCervix)
	}
	for range 1 + h.random.IntN(2) {
		o := h.newObject(e, h.newPicture(e.ofCervix))
		h.note("store %v", o)
		h.put(o)
	}
	return true
}

// impostor returns other pixels under an object's UIDs. Some are another patient's, and a few are of the other kind.
func (h *history) impostor(of *object) *object {
	isPhotograph := of.picture.isPhotograph
	if h.oneIn(8) {
		isPhotograph = !isPhotograph
	}
	e := of.examination
	if h.oneIn(3) {
		e = h.examinationOf(h.anotherPatient(e.patient), e.studyUID, isPhotograph)
	}
	return &object{uid: of.uid, seriesUID: of.seriesUID, examination: e, picture: h.newPicture(isPhotograph)}
}

func (h *history) replace() bool {
	old, ok := h.pickVisible()
	if !ok {
		return false
	}
	h.obscureMoves()
	o := h.impostor(old)
	h.note("replace %s by %v", old.picture.name, o)
	h.put(o)
	return true
}

// clash pushes other pixels to Akin, under a UID that the archive holds.
func (h *history) clash() bool {
	held, ok := h.pickVisible()
	if !ok {
		return false
	}
	h.obscureMoves()
	o := h.impostor(held)
	o.picture.owners = []*patient{o.examination.patient}
	h.clashes = append(h.clashes, o)
	status := h.akin.push(akintest.Encode(h.t, h.dataset(o)))
	h.note("push %v to Akin: %d", o, status)
	return true
}

func (h *history) deleteImage() bool {
	o, ok := h.pickVisible()
	if !ok {
		return false
	}
	h.obscureMoves()
	h.note("delete %v", o)
	h.remove(o)
	return true
}

func (h *history) deletePatient() bool {
	hasBeenStored := func(o *object) bool { return !o.examination.patient.deleted }
	o, ok := pick(h.random, where(h.objects, hasBeenStored))
	if !ok {
		return false
	}
	h.obscureMoves()
	h.note("delete the patient %s", o.examination.patient.id)
	h.betweenDeliveries(func() { h.removePatient(o.examination.patient) })
	return true
}

// returnImage stores an object again that was deleted or replaced.
func (h *history) returnImage() bool {
	o, ok := pick(h.random, where(h.objects, func(o *object) bool { return !o.present() && !o.moved }))
	if !ok {
		return false
	}
	h.obscureMoves()
	h.note("return %v", o)
	h.put(o)
	return true
}

// mergeWithNewUIDs gives all that a patient has to another, by Orthanc's modify. That copies the images and the
// reports under new UIDs. The first patient is then deleted.
func (h *history) mergeWithNewUIDs() bool {
	chosen, ok := h.pickVisible()
	if !ok {
		return false
	}
	from := chosen.examination.patient
	to := h.anotherPatient(from)
	h.checkNotRecreated(to)
	movesBefore := len(h.moves)
	h.note("merge %s into %s with new UIDs", from.id, to.id)
	request := akintest.JSON(h.t, map[string]any{
		"Replace": map[string]string{"PatientID": to.id, "PatientName": to.name()},
		"Force":   true,
	})
	unseen := h.unseenImages()
	h.pacs.proxy.holdingRequests(func() {
		h.pacs.do(http.MethodPost, "/patients/"+h.pacs.patients()[from.id]+"/modify", request)
		h.recordCopies(from, to, unseen)
	})
	if h.oneIn(3) && !h.pacs.proxy.isDown() {
		h.catchUp()
	}
	h.note("delete the merged patient %s", from.id)
	h.betweenDeliveries(func() { h.removePatient(from) })
	h.obscureIfUnseenBefore(movesBefore)
	return true
}

// recordCopies adds to the model the copies that Orthanc's modify has made of a patient's images.
func (h *history) recordCopies(from, to *patient, unseen []*object) {
	copyOf := map[string]string{}
	for _, i := range h.pacs.instances() {
		isKnown := slices.ContainsFunc(h.objects, func(o *object) bool { return o.orthancID == i.ID })
		if !isKnown {
			copyOf[i.ModifiedFrom] = i.ID
		}
	}
	originals := where(h.objects, func(o *object) bool { return o.present() && o.examination.patient == from })
	for _, original := range originals {
		id := copyOf[original.orthancID]
		ds := h.pacs.fetch(id)
		e := h.examinationOf(to, ds.Text(tag.StudyInstanceUID), original.examination.ofCervix)
		if original.examination.movedTo != e {
			h.moveExamination(original.examination, e, unseen)
		}
		original.moved = true
		o := &object{
			uid:         akintest.UID(ds),
			seriesUID:   ds.Text(tag.SeriesInstanceUID),
			examination: e,
			picture:     original.picture,
		}
		h.note("    %s becomes %v", original.uid, o)
		h.recordStored(o, id)
	}
}

// obscureIfUnseenBefore calls [model.obscureMoves] if Akin may not have seen all of the first so many moves.
func (h *history) obscureIfUnseenBefore(moves int) {
	if h.seenMoves < moves {
		h.obscureMoves()
	}
}

// mergeWithSameUIDs stores an examination again under another patient. Its reports stay with the first one.
func (h *history) mergeWithSameUIDs() bool {
	chosen, ok := h.pickVisible()
	if !ok {
		return false
	}
	from := chosen.examination
	to := h.examinationOf(h.anotherPatient(from.patient), from.studyUID, from.ofCervix)
	h.note("store the examination %v again under %s", from, to.patient.id)
	movesBefore := len(h.moves)
	h.moveExamination(from, to, h.unseenImages())
	for _, o := range where(h.objects, func(o *object) bool { return o.present() && o.examination == from }) {
		o.moved = true
		h.put(&object{uid: o.uid, seriesUID: o.seriesUID, examination: to, picture: o.picture})
	}
	h.obscureIfUnseenBefore(movesBefore)
	return true
}

// moveOneImage gives one image to a new study of another patient, under the same UID.
func (h *history) moveOneImage() bool {
	old, ok := h.pickVisible()
	if !ok {
		return false
	}
	from := old.examination
	to := h.examinationOf(h.anotherPatient(from.patient), h.newUID(), old.picture.isPhotograph)
	o := h.newObject(to, old.picture)
	o.uid = old.uid
	h.note("move %v to %v", old, to)
	old.moved = true
	h.put(o)
	h.moves = append(h.moves, move{from: from, to: to})
	h.obscureMoves()
	return true
}

// bringBackAbsentWork stores images on which all hidden work must show again. It returns false if none is hidden.
func (h *history) bringBackAbsentWork() bool {
	stepsBefore := len(h.lines)
	bringBack := func(o *object) {
		h.note("bring back %v", o)
		h.put(o)
	}
	for _, o := range slices.Concat(h.objects, h.clashes) {
		hasWork := slices.ContainsFunc(topics, func(topic string) bool { return len(o.picture.work[topic].stated) > 0 })
		hasWork = hasWork || len(o.picture.findingsGiven) > 0
		if !hasWork || o.present() || o.moved || o.forgotten() {
			continue
		}
		if h.holder(o.uid) == nil {
			bringBack(o)
		} else {
			bringBack(h.newObject(o.examination, o.picture))
		}
	}
	return len(h.lines) > stepsBefore
}
