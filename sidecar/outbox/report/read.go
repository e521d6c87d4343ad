package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
	"example.com/akin/features/cervigram"
	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

// Every report has its summary in one private attribute.
const (
	privateGroup   = 0x0099
	privateCreator = "AKIN"
)

// summary is all that Akin must know to take a report up again. It is stored as JSON.
type summary struct {
	Topic     string           `json:"topic"`
	Statement record.Statement `json:"statement"`
	Basis
	Image ImageName `json:"image,omitzero"`
}

func readSummary(ds dicomio.Dataset) (s summary, err error) {
	err = json.Unmarshal(bytes.TrimRight(ds.Private(privateGroup, privateCreator), "\x00"), &s)
	return s, err
}

// PlaceOf returns the version of one of Akin's reports and the name of its image, as far as it states them.
func PlaceOf(ds dicomio.Dataset) Place {
	s, _ := readSummary(ds)
	number, _ := ds.Int(tag.InstanceNumber)
	return Place{Image: s.Image, Number: number}
}

// The concepts that name a report's observer and its group (PS3.16 TID 1003 and TID 1501).
const (
	personObserverName = "121008"
	trackingIdentifier = "112039"
)

// HasClass tells whether Akin writes reports of a SOP class.
func HasClass(sopClass string) bool {
	return sopClass == sr.Comprehensive || sopClass == sr.Comprehensive3D
}

// ByAkin tells whether an object names Akin as the device that made it.
func ByAkin(ds dicomio.Dataset) bool {
	return ds.Text(tag.Manufacturer) == manufacturer && ds.Text(tag.ManufacturerModelName) == manufacturer
}

// Read returns what one of Akin's own reports says, or nil for any other object. It sets neither the archive, the
// patient nor the report's own UIDs. The function outlines is called only for a marking that has no summary.
func Read(ds dicomio.Dataset, outlines func() *cervigram.Marking) *record.FoundReport {
	if !ByAkin(ds) || !HasClass(ds.Text(tag.SOPClassUID)) {
		return nil
	}
	created := creationTime(ds)
	s, err := readSummary(ds)
	if err != nil {
		s = summaryOfContent(ds, created, outlines)
	}
	if !s.valid() {
		return nil
	}

	found := &record.FoundReport{Act: s.Act}
	found.Pixels = s.Pixels
	found.ImageUID = sr.SubjectOfDocument(ds).Text(tag.SOPInstanceUID)
	found.Topic = s.Topic
	found.Statement = s.Statement
	found.Predecessors = sr.PredecessorsOf(ds)
	found.Created = created
	return found
}

// valid tells whether the summary has a known topic, and whether its act fits that.
func (s summary) valid() bool {
	_, isMarking := record.AuthorOf(s.Topic)
	switch {
	case s.Statement == "" || (s.Topic != record.TagTopic && !isMarking):
		return false
	case s.Act == nil || s.Act.Withdrawn:
		return true
	case isMarking:
		return s.Act.Marking != nil
	}
	return s.Act.Code != nil && s.Act.By != ""
}

// summaryOfContent reads a report that has no summary. An earlier version wrote it, or an archive has removed its
// private attributes.
func summaryOfContent(ds dicomio.Dataset, created time.Time, outlines func() *cervigram.Marking) summary {
	act := &record.Act{By: findItem(ds, personObserverName).Text(tag.PersonName), At: created}
	code := findItem(ds, irmaCode.Value).Item(tag.ConceptCodeSequence).Text(tag.CodeValue)
	if code == withdrawn.Value {
		return summary{Topic: record.TagTopic, Statement: record.Withdrawal}
	}
	if parsed, err := irma.ParseCode(code); err == nil {
		s := summary{Topic: record.TagTopic, Statement: record.TagStatement(code, act.By)}
		if act.By != "" {
			act.Code = &parsed
			s.Act = act
		}
		return s
	}

	if findItem(ds, "MARKING").Has(tag.ConceptCodeSequence) {
		s := summary{Topic: findItem(ds, trackingIdentifier).Text(tag.TextValue), Statement: record.Withdrawal}
		if act.By != "" {
			act.Withdrawn = true
			s.Act = act
		}
		return s
	}
	act.Marking = outlines()
	if act.Marking == nil {
		return summary{}
	}
	content := Marking{Author: act.By, marking: *act.Marking}
	return summary{Topic: content.Topic(), Statement: content.Statement(), Basis: Basis{Act: act}}
}

// findItem returns the first content item, at any depth, whose concept has a code. It is empty if there is none.
func findItem(container dicomio.Dataset, code string) dicomio.Dataset {
	for _, item := range container.Items(tag.ContentSequence) {
		if item.Item(tag.ConceptNameCodeSequence).Text(tag.CodeValue) == code {
			return item
		}
		if found := findItem(item, code); found.Has(tag.ValueType) {
			return found
		}
	}
	return dicomio.Dataset{}
}

// creationTime is the inverse of how [sr.Document] writes its time. It is zero if the report has none.
func creationTime(ds dicomio.Dataset) time.Time {
	written := fmt.Sprintf("%s%.6s", ds.Text(tag.ContentDate), ds.Text(tag.ContentTime))
	created, err := time.Parse("20060102150405-0700", written+ds.Text(tag.TimezoneOffsetFromUTC))
	if err != nil {
		created, _ = time.ParseInLocation("20060102150405", written, time.Local)
	}
	return created.UTC()
}
