package histories

// This file compares Akin and the archive with the model. Each violation starts with its kind and a colon.

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/akin/sidecar/api"
)

// settleAndCheck lets Akin settle, and ends the history if anything is then wrong and stays so.
func (h *history) settleAndCheck() {
	h.settle()
	var violations []string
	await(checkLimit, func() bool {
		if violations != nil {
			h.awaitStatus(h.hasEmptyQueues)
		}
		records := h.akin.records()
		violations = slices.Concat(
			h.checkCatalogue(records),
			h.checkWork(records),
			h.checkReports(records),
			h.checkDeletedPatients(h.patients...),
			h.checkForgottenPatients(),
		)
		return len(violations) == 0
	})
	if len(violations) > 0 {
		h.t.Fatalf("\n%s\n\nThe archive's reports:\n%s", strings.Join(violations, "\n"), h.listReports())
	}
}

func describes(record *api.Record, o *object) bool {
	sameUIDs := record.SOPInstanceUID == o.uid && record.StudyInstanceUID == o.examination.studyUID
	return sameUIDs && record.Patient.ID == o.examination.patient.id && record.Header.ProtocolName == o.picture.name
}

func describe(r *api.Record) string {
	return fmt.Sprintf("%s (%s, %s, study %s)", r.SOPInstanceUID, r.Header.ProtocolName, r.Patient.ID, r.StudyInstanceUID)
}

// checkCatalogue checks that Akin shows what the archive holds, apart from forgotten patients.
// It may also show a pushed object while the archive has nothing under that UID.
func (h *history) checkCatalogue(records map[string]*api.Record) (violations []string) {
	for _, o := range where(h.objects, (*object).visible) {
		if records[o.uid] == nil && !h.wasErased(o.uid) {
			answer := h.akin.Try("GET /instances/"+o.uid, nil)
			violations = append(violations, fmt.Sprintf("missing image: %v: %s", o, bytes.TrimSpace(answer.Body)))
		}
	}
	for uid, record := range records {
		held := h.holder(uid)
		wasPushed := slices.ContainsFunc(h.clashes, func(o *object) bool { return describes(record, o) })
		switch {
		case h.isForgotten(record.Patient.ID):
			violations = append(violations, "forgotten patient: Akin lists "+describe(record))
		case held == nil && !wasPushed:
			violations = append(violations, "deleted image: Akin still lists "+describe(record))
		case held != nil && !describes(record, held):
			violations = append(violations, fmt.Sprintf("wrong image: Akin has %s, the archive %v", describe(record), held))
		}
	}
	return violations
}

// wasErased tells that a forgotten patient has had an object with a UID, or a report about it. Akin keeps that UID out
// whomever it names, since the archive may have given the same person another ID.
func (h *history) wasErased(uid string) bool {
	wasTheirs := func(o *object) bool { return o.uid == uid && o.forgotten() }
	isAboutIt := func(r *report) bool { return r.imageUID == uid && h.isForgotten(r.patientID) }
	return slices.ContainsFunc(slices.Concat(h.objects, h.clashes), wasTheirs) ||
		slices.ContainsFunc(h.pacs.reports(), isAboutIt)
}

// shownWork returns the value of a topic in a record. If an author has several different markings, it names them all.
func shownWork(record *api.Record, topic string) string {
	var values []string
	if topic == correctionTopic && record.Annotation != nil && record.Annotation.CorrectedBy != "" {
		values = append(values, correctionValue(record.Annotation.Code, record.Annotation.CorrectedBy))
	}
	if record.Cervigram != nil {
		for _, marking := range record.Cervigram.Markings {
			if markingTopic(marking.Author) == topic {
				values = append(values, markingValue(marking.Outlines.OS.X))
			}
		}
	}
	if len(values) == 0 {
		return none
	}
	slices.Sort(values)
	return strings.Join(slices.Compact(values), " and ")
}

// checkWork checks that each image shows the work on its picture and the findings of its examination, and no other.
func (h *history) checkWork(records map[string]*api.Record) (violations []string) {
	compare := func(o *object, topic, shown string, w *work) {
		if w.allows(shown) {
			return
		}
		kind := "misplaced work"
		if shown == none {
			kind = "lost work"
		} else if slices.Contains(w.stated, shown) {
			kind = "outdated work"
		}
		violations = append(violations, fmt.Sprintf("%s: %s on %v is %q, expected %q", kind, topic, o, shown, w.allowed))
	}
	for _, record := range records {
		o := h.objectOf(record)
		for _, topic := range topics {
			compare(o, topic, shownWork(record, topic), o.picture.work[topic])
		}
		if record.Cervigram == nil {
			continue
		}
		note := record.Cervigram.Findings.Note
		if note != "" {
			compare(o, "findings", note, &o.examination.findings)
		} else if !h.mayHideFindings(o.examination) {
			compare(o, "findings", none, &o.examination.findings)
		}
	}
	return violations
}

// checkReports checks that each report which is not superseded is true of what the archive holds under its image's UID.
//
// A withdrawal states nothing, and a report whose image is not in the archive has nothing to be false of. The reports
// in a forgotten patient's record are left out too: Akin has erased all that it would need to supersede them.
func (h *history) checkReports(records map[string]*api.Record) (violations []string) {
	for _, r := range currentReports(h.pacs.reports()) {
		o := h.holder(r.imageUID)
		if r.withdrawal || o == nil || h.isForgotten(r.patientID) {
			continue
		}
		if fault := h.whyFalse(r, o, records[o.uid]); fault != "" {
			violations = append(violations, fmt.Sprintf("false report: %s: %v; the archive holds %v", fault, r, o))
		}
	}
	return violations
}

// whyFalse returns what is untrue in a report about an object, or "". The object's record may be nil.
func (h *history) whyFalse(r *report, o *object, record *api.Record) string {
	topic, value := r.work()
	w := o.picture.work[topic]
	// Where the model allows several values, the report must agree with the one that Akin shows.
	contradictsAkin := record != nil && describes(record, o) && shownWork(record, topic) != value
	switch {
	case r.patientID != o.examination.patient.id && o.forgotten():
		return "its image has gone to a forgotten patient"
	case r.patientID != o.examination.patient.id || r.studyUID != o.examination.studyUID:
		return "it is in another patient's or study's record"
	case value == none && !h.modelSays(r.code, o.picture):
		return "it is the model's tag for other pixels"
	case value != none && !slices.Contains(w.stated, value):
		return "it is a person's work on other pixels"
	case !w.allows(value):
		return fmt.Sprintf("it is not the latest word, which is %q", w.allowed)
	case contradictsAkin:
		return fmt.Sprintf("it is not what Akin shows, which is %q", shownWork(record, topic))
	}
	return ""
}

// modelSays tells whether a code agrees with the model's answer for a picture. It may leave positions open, as a report
// takes no side from the pixels. The technique is not compared, as the header settles that.
func (h *history) modelSays(code string, p *picture) bool {
	if p.isPhotograph {
		return false
	}
	_, reported, _ := strings.Cut(code, "-")
	_, answer, _ := strings.Cut(h.gallery.modelCodes[p.index], "-")
	for n := range len(answer) {
		if n >= len(reported) || (reported[n] != '*' && reported[n] != answer[n]) {
			return false
		}
	}
	return true
}

// checkDeletedPatients checks that no report has brought one of these patients back into the archive.
func (h *history) checkDeletedPatients(patients ...*patient) (violations []string) {
	for _, p := range patients {
		if p.deleted && h.pacs.patients()[p.id] != "" {
			violations = append(violations, "recreated patient: a report has put "+p.id+" back into the archive")
		}
	}
	return violations
}

// checkNotRecreated is called before an image is stored for a patient, which would hide that a report came first.
func (h *history) checkNotRecreated(p *patient) {
	for _, violation := range h.checkDeletedPatients(p) {
		h.t.Fatalf("\n%s\n\nThe archive's reports:\n%s", violation, h.listReports())
	}
}

// checkForgottenPatients checks that no image of a forgotten patient opens, and that no file has their ID or name.
func (h *history) checkForgottenPatients() (violations []string) {
	var traces []string
	for _, p := range h.patients {
		if p.forgotten {
			traces = append(traces, p.id, p.surname)
		}
	}
	if len(traces) == 0 {
		return nil
	}
	for _, o := range h.objects {
		if o.present() && o.forgotten() && h.akin.Try("GET /instances/"+o.uid+"/thumbnail", nil).Status == http.StatusOK {
			violations = append(violations, fmt.Sprintf("forgotten patient: the thumbnail of %v opens", o))
		}
	}
	data := h.akin.Data()
	_ = filepath.WalkDir(data, func(path string, _ fs.DirEntry, _ error) error {
		// A folder has no content, and nor has a file that the server has just removed.
		content, _ := os.ReadFile(path)
		for _, trace := range traces {
			if bytes.Contains(content, []byte(trace)) {
				name := strings.TrimPrefix(path, data)
				violations = append(violations, fmt.Sprintf("forgotten patient: %s is in the file %s", trace, name))
			}
		}
		return nil
	})
	return violations
}

func (r *report) String() string {
	topic, value := r.work()
	statement := topic + ", " + value
	if r.withdrawal {
		statement = "withdrawal"
	} else if value == none {
		statement = "the model's " + r.code
	}
	return fmt.Sprintf("%s about %s in %s, study %s: %s", uidEnd(r.uid), r.imageUID, r.patientID, r.studyUID, statement)
}

func (h *history) listReports() string {
	var list strings.Builder
	for _, r := range h.pacs.reports() {
		fmt.Fprint(&list, "  ", r)
		for _, uid := range r.predecessors {
			fmt.Fprint(&list, "; supersedes ", uidEnd(uid))
		}
		fmt.Fprintln(&list)
	}
	return list.String()
}

// uidEnd returns enough of a report's UID to tell it from the others.
func uidEnd(uid string) string {
	const digits = 6
	return "…" + uid[max(0, len(uid)-digits):]
}
