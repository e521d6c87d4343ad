package intake

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
	"example.com/akin/sidecar/outbox/report"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/reporttext/mention"
)

// textClasses are the SOP classes of general structured reports (PS3.4 table B.5-1).
// Dose reports and the results of CAD have classes of their own.
var textClasses = []string{
	storageRoot + "88.11", // Basic Text SR
	storageRoot + "88.22", // Enhanced SR
	sr.Comprehensive,
	sr.Comprehensive3D,
}

// machineTitles are the titles of dose and CAD reports, which older devices send in a general class (PS3.16).
var machineTitles = []string{
	"113701", // X-Ray Radiation Dose Report
	"113500", // Radiopharmaceutical Radiation Dose Report
	"111036", // Mammography CAD Report
	"112000", // Chest CAD Report
	"112220", // Colon CAD Report
}

// maxTextBytes bounds what one object adds to the database. It is some hundreds of pages.
const maxTextBytes = 1 << 20

// MayHaveText tells whether an object of a SOP class can be a radiologist's report.
func MayHaveText(class string) bool { return slices.Contains(textClasses, class) }

// CausesOfSkippedTexts returns phrases, one of which is in the cause of every report that was skipped unread.
func CausesOfSkippedTexts() []string {
	causes := []string{string(ErrMarksNothing)}
	for _, class := range textClasses {
		causes = append(causes, className(class))
	}
	return causes
}

// ReportText returns the prose of another author's structured report. It sets neither the archive nor the patient key.
// It returns nil for any other object, and for a report that has no prose and supersedes no other.
func ReportText(ds dicomio.Dataset) *record.ReportText {
	name := Name(ds)
	title := ds.Item(tag.ConceptNameCodeSequence).Text(tag.CodeValue)
	if !MayHaveText(name.SOPClassUID) || report.ByAkin(ds) || slices.Contains(machineTitles, title) {
		return nil
	}
	prose := strings.Join(proseOf(ds), "\n")
	prose = strings.ToValidUTF8(prose[:min(len(prose), maxTextBytes)], "")
	text := &record.ReportText{
		BirthDate: Patient(ds).BirthDate,
		Status:    textStatus(ds),
		Author:    textAuthor(ds),
		WrittenAt: contentTime(ds),
		Text:      strings.TrimSpace(prose),
		Words:     mention.Words(prose),
		Object:    name,
		Replaces:  predecessors(ds),
	}
	if name.StudyInstanceUID == "" || (text.Text == "" && len(text.Replaces) == 0) {
		return nil
	}
	return text
}

// proseOf returns the lines of the TEXT items that an item contains, each section under its heading.
// The items in any other relationship are context, such as the name of a device or a tracking identifier.
func proseOf(item dicomio.Dataset) []string {
	var lines []string
	for _, child := range item.Items(tag.ContentSequence) {
		if child.Text(tag.RelationshipType) != "CONTAINS" {
			continue
		}
		switch child.Text(tag.ValueType) {
		case "TEXT":
			value := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(child.Text(tag.TextValue))
			if strings.TrimSpace(value) != "" {
				// The blank line keeps a negation from reaching into the next item.
				lines = append(lines, labelled(child, item, strings.TrimSpace(value)), "")
			}
		case "CONTAINER":
			section := proseOf(child)
			heading := conceptMeaning(child)
			if len(section) > 0 && heading != "" {
				lines = append(lines, heading+":")
			}
			lines = append(lines, section...)
		}
	}
	return lines
}

// labelled puts the name of a TEXT item before its value, as in "Effusion: none", unless the heading says as much.
func labelled(item, section dicomio.Dataset, value string) string {
	label := conceptMeaning(item)
	if label == "" || strings.HasPrefix(conceptMeaning(section), label) {
		return value
	}
	return label + ": " + value
}

func conceptMeaning(item dicomio.Dataset) string {
	return item.Item(tag.ConceptNameCodeSequence).Text(tag.CodeMeaning)
}

func textStatus(ds dicomio.Dataset) record.TextStatus {
	flag := ds.Text(tag.PreliminaryFlag)
	isFinal := flag == "FINAL" || (flag == "" && ds.Text(tag.VerificationFlag) == "VERIFIED")
	if isFinal {
		return record.FinalText
	}
	return record.PreliminaryText
}

// textAuthor returns the name of the verifying observer or else of the author, with the given name first.
func textAuthor(ds dicomio.Dataset) string {
	verifier := ds.Item(tag.VerifyingObserverSequence).Text(tag.VerifyingObserverName)
	name := cmp.Or(verifier, ds.Item(tag.AuthorObserverSequence).Text(tag.PersonName))
	family, rest, _ := strings.Cut(name, "^")
	given, _, _ := strings.Cut(rest, "^")
	return strings.TrimSpace(given + " " + family)
}

// contentTime returns the start of the day of ContentDate, or the zero time.
func contentTime(ds dicomio.Dataset) time.Time {
	day, _ := time.Parse("20060102", date(ds.Text(tag.ContentDate)))
	return day
}

func predecessors(ds dicomio.Dataset) []string {
	var uids []string
	for _, study := range ds.Items(tag.PredecessorDocumentsSequence) {
		for _, series := range study.Items(tag.ReferencedSeriesSequence) {
			for _, instance := range series.Items(tag.ReferencedSOPSequence) {
				uid := instance.Text(tag.ReferencedSOPInstanceUID)
				if dicomio.SafeUID(uid) && uid != ds.Text(tag.SOPInstanceUID) {
					uids = append(uids, uid)
				}
			}
		}
	}
	return uids
}
