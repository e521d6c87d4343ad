package histories

// This file has the steps in which a person works on an image.

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"example.com/akin/features/cervigram"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// correctionCodes are codes that the model never gives.
var correctionCodes = []string{"1121-120-421-700", "1121-120-433-700", "1121-120-921-700", "1121-120-951-700"}

// pickToWorkOn returns an object that Akin may be showing. The archive may have deleted or replaced it a moment ago.
func (h *history) pickToWorkOn(wanted func(*object) bool) (*object, bool) {
	candidates := where(h.objects, func(o *object) bool { return wanted(o) && !o.forgotten() })
	o, ok := pick(h.random, candidates)
	if ok && !o.present() && h.oneIn(2) {
		// A second draw makes present objects the likelier.
		return pick(h.random, candidates)
	}
	return o, ok
}

func isRadiograph(o *object) bool { return !o.picture.isPhotograph }

func isPhotograph(o *object) bool { return o.picture.isPhotograph }

func (h *history) correct() bool {
	o, ok := h.pickToWorkOn(isRadiograph)
	if !ok {
		return false
	}
	o.picture.work[correctionTopic].attempted = true
	code, _ := pick(h.random, correctionCodes)
	correction := api.Correction{Code: code, By: fmt.Sprint("Reader^", h.next())}
	value := correctionValue(code, correction.By)
	shown := h.edit(o.uid, "correct to "+value, "PUT /correction", correction)
	h.recordWork(shown, correctionTopic, value)
	return true
}

func (h *history) withdrawCorrection() bool {
	o, ok := h.pickToWorkOn(func(o *object) bool { return o.picture.work[correctionTopic].attempted })
	if !ok {
		return false
	}
	// A person takes back only what they see.
	record := h.akin.records()[o.uid]
	if record != nil && shownWork(record, correctionTopic) != none {
		shown := h.edit(o.uid, "withdraw the correction", "DELETE /correction", nil)
		h.recordWork(shown, correctionTopic, none)
	}
	return true
}

func (h *history) mark() bool {
	o, ok := h.pickToWorkOn(isPhotograph)
	if !ok {
		return false
	}
	author, _ := pick(h.random, authors)
	topic := markingTopic(author)
	o.picture.work[topic].attempted = true
	// Quarters of a pixel are exact in a report's 32 bits.
	os := cervigram.Point{X: 10 + float64(h.next())/4, Y: side / 2}
	lesion := cervigram.Polygon{{X: 20, Y: 10}, {X: 40, Y: 10}, {X: 40, Y: 25}, {X: 20, Y: 25}}
	marking := cervigram.Marking{OS: &os, Regions: []cervigram.Region{{Type: "acetowhite", Polygon: lesion}}}
	value := markingValue(os.X)
	shown := h.edit(o.uid, topic+", "+value, "POST /markings?author="+url.QueryEscape(author), marking)
	h.recordWork(shown, topic, value)
	return true
}

func (h *history) deleteMarking() bool {
	author, _ := pick(h.random, authors)
	topic := markingTopic(author)
	o, ok := h.pickToWorkOn(func(o *object) bool { return o.picture.work[topic].attempted })
	if !ok {
		return false
	}
	record := h.akin.records()[o.uid]
	if record == nil || record.Cervigram == nil {
		return true
	}
	markings := record.Cervigram.Markings
	if n := slices.IndexFunc(markings, func(m api.Marking) bool { return m.Author == author }); n >= 0 {
		shown := h.edit(o.uid, "delete the "+topic, fmt.Sprint("DELETE /markings/", markings[n].ID), nil)
		h.recordWork(shown, topic, none)
	}
	return true
}

func (h *history) setFindings() bool {
	o, ok := h.pickToWorkOn(isPhotograph)
	if !ok {
		return false
	}
	note := fmt.Sprintf("Biopsy no. %d.", h.next())
	shown := h.edit(o.uid, "set the findings to "+note, "PUT /findings", api.Findings{Histology: "CIN3", Note: note})
	if len(shown) == 1 {
		shown[0].picture.findingsGiven = append(shown[0].picture.findingsGiven, note)
	}
	var examinations []*examination
	for _, candidate := range shown {
		examinations = append(examinations, candidate.examination)
	}
	examinations = slices.Compact(examinations)
	for _, e := range examinations {
		if len(examinations) == 1 {
			e.findings.state(note)
		} else {
			e.findings.maybeState(note)
		}
		// Akin may not know yet that the examination has moved. The findings may then follow it.
		for ; e.movedTo != nil; e = e.movedTo {
			e.movedTo.findings.maybeState(note)
			e.findings.allow(none)
		}
	}
	return true
}

// edit sends a person's change of an image. The route's path is relative to the image.
//
// The change belongs to what Akin showed under the UID, which the archive may have replaced already. So edit returns
// that object, or two if it changed during the request. It returns none if Akin refused the change.
func (h *history) edit(uid, what, route string, body any) (shown []*object) {
	var method, path string
	_, _ = fmt.Sscan(route, &method, &path)
	var content []byte
	if body != nil {
		content = akintest.JSON(h.t, body)
	}
	before := h.akin.records()[uid]
	answer := h.akin.Try(method+" /instances/"+uid+path, content)

	var after *api.Record
	switch answer.Status {
	case http.StatusOK:
		after = akintest.Decode[*api.Record](h.t, answer.Body)
	case http.StatusNoContent:
		after = h.akin.records()[uid]
	case http.StatusNotFound, http.StatusConflict, http.StatusMethodNotAllowed:
		// Akin does not have the image, or has another kind under its UID.
		h.note("on %s, %s: refused with %d", uid, what, answer.Status)
		if before != nil && bytes.Contains(answer.Body, []byte("the change is saved")) {
			return []*object{h.objectOf(before)}
		}
		return nil
	default:
		h.t.Fatalf("request failed: on %s, %s: %d %s", uid, what, answer.Status, answer.Body)
	}
	for _, record := range []*api.Record{before, after} {
		if record != nil {
			shown = append(shown, h.objectOf(record))
		}
	}
	shown = slices.Compact(shown)
	h.note("on %v, %s", shown, what)
	return shown
}

// recordWork records a correction or marking on what [history.edit] returned.
func (h *history) recordWork(shown []*object, topic, value string) {
	shown = slices.CompactFunc(shown, func(a, b *object) bool { return a.picture == b.picture })
	for _, o := range shown {
		if len(shown) == 1 {
			o.picture.work[topic].state(value)
		} else {
			o.picture.work[topic].maybeState(value)
		}
	}
}

// objectOf returns the object that a record describes.
func (h *history) objectOf(record *api.Record) *object {
	for _, o := range slices.Concat(h.objects, h.clashes) {
		if describes(record, o) {
			return o
		}
	}
	h.t.Fatalf("wrong image: Akin shows %s, which never existed", describe(record))
	return nil
}
