package archive

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"time"
	"unicode/utf8"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

const (
	dateLayout = "20060102"
	// firstDate and lastDate close the open ends of a range of dates.
	firstDate = "10000101"
	lastDate  = "99991231"
)

// studyQuery selects some of an archive's studies. The zero value selects all of them.
// It is stored in cursors, so its JSON must not change.
type studyQuery struct {
	// From and To are inclusive study dates. Either both are set or neither is.
	From string `json:"From,omitempty"`
	To   string `json:"To,omitempty"`
	// Undated keeps only the studies without a date. DICOM cannot ask for those, so Akin filters the answer.
	Undated bool `json:"Undated,omitempty"`
	// IDPrefix is the start of the Patient ID, or all of it if ExactID is set.
	IDPrefix string `json:"Prefix,omitempty"`
	ExactID  bool   `json:"Exact,omitempty"`
	// NextCharacters, if set, makes this stand for several queries: one for each character, appended to IDPrefix.
	// That keeps the cursor short.
	NextCharacters string `json:"Next,omitempty"`
	// Offset is how many matches the archive is to skip. Only QIDO-RS can ask for that.
	Offset int `json:"Offset,omitempty"`
	// AfterUID is the last Study Instance UID of the answer that has been listed.
	AfterUID string `json:"After,omitempty"`
}

func (q studyQuery) selectsAll() bool { return q == studyQuery{} }

// keys returns the query as it is sent to the archive.
func (q studyQuery) keys() attributes {
	keys := attributes{
		tag.StudyInstanceUID:              "",
		tag.StudyDate:                     "",
		tag.PatientID:                     q.IDPrefix,
		tag.ModalitiesInStudy:             "",
		tag.NumberOfStudyRelatedSeries:    "",
		tag.NumberOfStudyRelatedInstances: "",
	}
	if q.From != "" {
		keys[tag.StudyDate] = q.From + "-" + q.To
	}
	if q.IDPrefix != "" && !q.ExactID {
		keys[tag.PatientID] += "*"
	}
	return keys
}

// accepts reports whether a study in the archive's answer has a valid UID and a date that the query selects.
func (q studyQuery) accepts(study attributes) bool {
	if !dicomio.SafeUID(study[tag.StudyInstanceUID]) {
		return false
	}
	date := study[tag.StudyDate]
	_, err := time.Parse(dateLayout, date)
	hasDate := err == nil
	switch {
	case q.Undated:
		return !hasDate || date < firstDate
	case q.From == "":
		return true
	}
	return hasDate && date >= q.From && date <= q.To
}

// studyWalk is the state of a walk through an archive's studies. A query whose answer may be capped is
// split by date, and then by Patient ID, which are keys that every archive must match on.
// It is stored as the cursor of a listing, so its JSON must not change.
type studyWalk struct {
	// Pending is the stack of the queries that are still to be asked.
	Pending []studyQuery `json:"Cells"`
	// LargestAnswer is the size of the largest answer so far, usually that for all studies. Many archives cap
	// their answers silently, but an answer that is smaller than another cannot have reached the cap.
	LargestAnswer int `json:"Widest"`

	// metRefusal tells that the archive has refused a query as too broad. It is not stored.
	metRefusal bool
}

func newStudyWalk(scope Scope) *studyWalk {
	var first studyQuery
	if scope.From != "" || scope.To != "" {
		first.From = cmp.Or(scope.From, firstDate)
		first.To = cmp.Or(scope.To, lastDate)
	}
	return &studyWalk{Pending: []studyQuery{first}}
}

func decodeCursor(cursor string) (*studyWalk, error) {
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil {
		return nil, err
	}
	walk := new(studyWalk)
	if err := json.Unmarshal(text, walk); err != nil {
		return nil, err
	}
	return walk, nil
}

func (w *studyWalk) encodeCursor() (string, error) {
	text, err := json.Marshal(w)
	return base64.RawURLEncoding.EncodeToString(text), err
}

func (w *studyWalk) done() bool { return len(w.Pending) == 0 }

func (w *studyWalk) push(queries ...studyQuery) { w.Pending = append(w.Pending, queries...) }

// pop takes the next query off the stack. Of an entry that stands for several, it takes only the first.
func (w *studyWalk) pop() studyQuery {
	last := len(w.Pending) - 1
	query := w.Pending[last]
	w.Pending = w.Pending[:last]
	if query.NextCharacters == "" {
		return query
	}

	_, size := utf8.DecodeRuneInString(query.NextCharacters)
	rest := query
	rest.NextCharacters = query.NextCharacters[size:]
	if rest.NextCharacters != "" {
		w.push(rest)
	}
	query.IDPrefix += query.NextCharacters[:size]
	query.NextCharacters = ""
	return query
}
