package record

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/irma"
)

// Work is one thing that a person has said of a picture: a correction, an answer, a marking, a stage or findings.
//
// It exists nowhere else, so it does not hang on the record of an image. It belongs to the picture, and shows on every
// image of the archive that has those pixels. Later work on the same topic takes its place, and only the
// erasure of a patient changes it.
type Work struct {
	// ID grows with each piece of work that is stored.
	ID      int64
	Archive string
	// Pixels is the digest of the picture.
	Pixels string
	// Patient, Study and ImageUID say which image it was made on. Findings hold only for that patient.
	Patient, Study, ImageUID string
	Topic                    string
	Act
}

// Act is who said what, and when. It has the one value that fits its topic. It is stored as JSON.
type Act struct {
	By string    `json:"by"`
	At time.Time `json:"at"`
	// Withdrawn takes back what was said on the topic before, and so the act has no value.
	Withdrawn bool `json:"withdrawn,omitempty"`
	// Question is the ID of the [Question] that the act answers, or 0.
	Question int64 `json:"question,omitempty"`

	// Note is what is said of a picture in a collection.
	Note string `json:"note,omitempty"`

	Code    *irma.Code         `json:"code,omitempty"`
	Marking *cervigram.Marking `json:"marking,omitempty"`
	// Size is that of the original image, in whose pixels the marking is.
	Size image.Point `json:"size,omitzero"`
	// Imported tells that the marking or the stage came with an imported file, or with a table.
	Imported bool `json:"imported,omitempty"`
	// Frame is the one that is chosen, and FramePixels is its digest.
	Frame       int    `json:"frame,omitempty"`
	FramePixels string `json:"frame_pixels,omitempty"`

	Stage    *cervigram.Stage `json:"stage,omitempty"`
	Findings *Findings        `json:"findings,omitempty"`
	// Named has the findings that are not in Findings.
	Named NamedFindings `json:"named,omitempty"`
	// FromTables has the value that a table last gave each finding, with a zero value for a removal. Later acts on the
	// topic repeat it, so that the one in force tells which cells of a table are new.
	FromTables NamedFindings `json:"from_tables,omitempty"`
	// Placeholder marks findings of a study that are empty, and that nobody gave. They are stored along with the first
	// findings of an image, to record which pictures make up its examination. That tells later whether it has moved.
	Placeholder bool `json:"placeholder,omitempty"`
	// Examination is the one that the findings were given for.
	Examination Examination `json:"examination,omitzero"`
}

// IsSaid tells whether a person said it, and it is no note of Akin's own.
func (a *Act) IsSaid() bool { return !a.At.IsZero() && !a.Placeholder }

// These are the topics of work. The reports of tags and of markings have the same ones. They are a stored format.
const (
	TagTopic      = "irma"
	StageTopic    = "stage"
	FindingsTopic = "findings"

	markingPrefix   = "marking by "
	dismissalPrefix = "dismissal of "
)

// MarkingTopic returns the topic of one author's marking.
func MarkingTopic(author string) string { return markingPrefix + author }

// AuthorOf is the inverse of [MarkingTopic].
func AuthorOf(topic string) (author string, isMarking bool) {
	return strings.CutPrefix(topic, markingPrefix)
}

// DismissalTopic returns the topic under which a person sets aside what an archive's object draws.
func DismissalTopic(objectUID string) string { return dismissalPrefix + objectUID }

// NewWork returns work on an image's picture.
func NewWork(i *Instance, topic string, act Act) *Work {
	return &Work{
		Archive:  i.Archive,
		Pixels:   i.Pixels,
		Patient:  i.PatientKey(),
		Study:    i.StudyInstanceUID,
		ImageUID: i.SOPInstanceUID,
		Topic:    topic,
		Act:      act,
	}
}

// HoldsFor tells whether work on an image's picture holds for that image. All does but the findings of other patients
// and of other studies, under which the same picture may have been filed.
func (w *Work) HoldsFor(i *Instance) bool { return w.holdsIn(i.PatientKey(), i.StudyInstanceUID) }

func (w *Work) holdsIn(patientKey, studyUID string) bool {
	switch {
	case !w.IsFindings():
		return true
	case w.Topic == ImageFindingsTopic:
		return w.Patient == patientKey
	}
	return w.Patient == patientKey && w.Study == studyUID
}

// IsSameAct tells whether two pieces of work come from one act, on whichever pictures they are.
func (w *Work) IsSameAct(other *Work) bool {
	return w.Topic == other.Topic && w.By == other.By && w.At.Equal(other.At)
}

// History is work in the order in which it was done, which may differ from that in which it was stored.
// Akin's own notes come first, so that they never take the place of what a person has said.
type History []*Work

// NewHistory puts work in order.
func NewHistory(work []*Work) History {
	slices.SortFunc(work, func(a, b *Work) int {
		switch {
		case a.IsSaid() == b.IsSaid():
			return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID))
		case a.IsSaid():
			return 1
		}
		return -1
	})
	return work
}

// Where returns the part of a history that passes a test.
func (h History) Where(passes func(*Work) bool) History {
	return slices.DeleteFunc(slices.Clone(h), func(w *Work) bool { return !passes(w) })
}

// For returns the part of a picture's history that holds for one image.
func (h History) For(i *Instance) History {
	return h.Where(func(w *Work) bool { return w.HoldsFor(i) })
}

// StoredAfter returns the work that was stored later than the piece with an ID.
func (h History) StoredAfter(id int64) History {
	return h.Where(func(w *Work) bool { return w.ID > id })
}

// Latest returns the last work on a topic, which may be a withdrawal, or nil.
func (h History) Latest(topic string) *Work {
	for _, w := range slices.Backward(h) {
		if w.Topic == topic {
			return w
		}
	}
	return nil
}

// InForce is [History.Latest], but returns nil for a withdrawal.
func (h History) InForce(topic string) *Work {
	if w := h.Latest(topic); w != nil && !w.Withdrawn {
		return w
	}
	return nil
}

// Has tells whether the history has the same act as some work, in a place where that work holds.
func (h History) Has(work *Work) bool {
	return slices.ContainsFunc(h, func(w *Work) bool { return w.IsSameAct(work) && work.holdsIn(w.Patient, w.Study) })
}

// Topics returns the topics that have any work, in the order in which they first came up.
func (h History) Topics() []string {
	var topics []string
	for _, w := range h {
		if !slices.Contains(topics, w.Topic) {
			topics = append(topics, w.Topic)
		}
	}
	return topics
}

// LastID returns the greatest ID in the history, or 0.
func (h History) LastID() (last int64) {
	for _, w := range h {
		last = max(last, w.ID)
	}
	return last
}

// Version names an image's picture, and the work on it that a reader has been shown. The empty one names nothing.
type Version string

// digitsOfPixels is enough to tell two pictures apart that have had one UID.
const digitsOfPixels = 12

// Version returns the version of the record.
func (i *Instance) Version() Version {
	return Version(fmt.Sprintf("%.*s-%d", digitsOfPixels, i.Pixels, i.LastWork))
}

// Overtaken is the error of a change that was made on an old version, and would erase what its maker has not seen.
type Overtaken string

func (o Overtaken) Error() string { return string(o) }

// CheckPicture returns an [Overtaken] if an image's picture has changed since the version.
func (v Version) CheckPicture(i *Instance) error { return v.Check(i, nil, "") }

// Check returns an [Overtaken] if an image's picture has changed since the version, or the work on one topic has.
// Work on other topics is no conflict. The empty version passes always.
func (v Version) Check(i *Instance, h History, topic string) error {
	if v == "" {
		return nil
	}
	pixels, number, _ := strings.Cut(string(v), "-")
	seen, err := strconv.ParseInt(number, 10, 64)
	if err != nil || len(pixels) != digitsOfPixels || !strings.HasPrefix(i.Pixels, pixels) {
		return Overtaken("the image is no longer the one of that version; look at it again")
	}
	latest := h.Latest(topic)
	if latest != nil && latest.ID > seen && !latest.Placeholder {
		return Overtaken(fmt.Sprintf("%s changed this at %s, after that version; look at the change first",
			cmp.Or(latest.By, "someone"), latest.At.Format(time.RFC3339)))
	}
	return nil
}

// Editor is a person who changes something.
type Editor struct {
	Name  string
	Admin bool
	// Seen is the version that the person was looking at. If it is empty, the change is made whatever has happened.
	Seen Version
}
