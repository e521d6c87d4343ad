package ingest_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
	"example.com/akin/features/cervigram"
	"example.com/akin/features/irma"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/outbox/report"
	"example.com/akin/sidecar/record"
)

const hand, knee = "1111-110-414-700", "1111-120-942-700"

var chest = sitetest.Image{UID: "2.1", Seed: 1}

func correct(s *sitetest.Site, uid, code, by string) {
	s.Helper()
	s.Changed(s.Radiographs.Correct(s.Context(), s.Find(uid), irma.MustParseCode(code), record.Editor{Name: by}))
}

// reportsInArchive returns Akin's reports in a study, as files.
func reportsInArchive(s *sitetest.Site, study string) []dicomio.Dataset {
	listed, err := s.Archive.ReportsIn(s.Context(), study)
	s.Must(err)
	var reports []dicomio.Dataset
	for _, instance := range listed {
		file, err := s.Archive.Fetch(s.Context(), instance)
		s.Must(err)
		object, err := dicomio.Parse(file)
		s.Must(err)
		reports = append(reports, object.Dataset)
	}
	return reports
}

// expectStanding sends what is due, and then checks what the reports in a study say that none there supersedes.
func expectStanding(s *sitetest.Site, study string, want ...record.Statement) {
	s.Helper()
	for len(s.DueReports()) > 0 && !s.Failed() {
		s.SendReports()
	}
	reports := reportsInArchive(s, study)
	var superseded []string
	for _, ds := range reports {
		superseded = append(superseded, sr.PredecessorsOf(ds)...)
	}
	var got []record.Statement
	for _, ds := range reports {
		if !slices.Contains(superseded, ds.Text(tag.SOPInstanceUID)) {
			got = append(got, report.Read(ds, func() *cervigram.Marking { return nil }).Statement)
		}
	}
	if !slices.Equal(got, want) {
		s.Errorf("in study %s stand %q, want %q", study, got, want)
	}
}

func reportedChest(t *testing.T) *sitetest.Site {
	s := sitetest.New(t)
	s.Add(chest.Radiograph())
	correct(s, chest.UID, hand, "ann")
	expectStanding(s, "1.1", hand+" by ann")
	return s
}

func TestNoReportIsSentForAnImageThatTheArchiveHasDeletedOrReplaced(t *testing.T) {
	for name, change := range map[string]func(*sitetest.Site){
		"deleted":  func(s *sitetest.Site) { s.Archive.Delete(chest.UID) },
		"replaced": func(s *sitetest.Site) { s.Archived(sitetest.Image{UID: chest.UID, Seed: 2}.Radiograph()) },
	} {
		t.Run(name, func(t *testing.T) {
			s := sitetest.New(t)
			s.Add(chest.Radiograph())
			change(s)
			correct(s, chest.UID, hand, "ann")
			expectStanding(s, "1.1")
		})
	}
}

func TestAReportThatBecomesUntrueIsWithdrawnWhereItStands(t *testing.T) {
	t.Run("other pixels", func(t *testing.T) {
		s := reportedChest(t)
		s.Add(sitetest.Image{UID: chest.UID, Anatomy: 2}.Radiograph())
		expectStanding(s, "1.1", record.Withdrawal)
		s.Add(chest.Radiograph())
		expectStanding(s, "1.1", hand+" by ann")
	})
	t.Run("another patient", func(t *testing.T) {
		s := reportedChest(t)
		s.Add(sitetest.Image{UID: chest.UID, Seed: chest.Seed, Patient: "Q", Study: "1.9"}.Radiograph())
		expectStanding(s, "1.1", record.Withdrawal)
		expectStanding(s, "1.9", hand+" by ann")
	})
	t.Run("an object that is not for Akin", func(t *testing.T) {
		s := reportedChest(t)
		raw := chest.Radiograph()
		raw.Set(tag.PresentationIntentType, "FOR PROCESSING")
		s.Archived(raw)
		// The check before this correction's report is what finds the new object.
		correct(s, chest.UID, knee, "ann")
		expectStanding(s, "1.1", record.Withdrawal)
	})
	t.Run("the correction is withdrawn", func(t *testing.T) {
		s := reportedChest(t)
		s.Changed(s.Radiographs.WithdrawCorrection(t.Context(), s.Find(chest.UID), record.Editor{Name: "beth"}))
		expectStanding(s, "1.1", record.Withdrawal)
	})
}

func TestAWithdrawalDoesNotBringADeletedPatientBack(t *testing.T) {
	s := reportedChest(t)
	s.Archive.Delete(reportsInArchive(s, "1.1")[0].Text(tag.SOPInstanceUID))
	s.Add(sitetest.Image{UID: chest.UID, Anatomy: 2, Patient: "Q", Study: "1.9"}.Radiograph())
	expectStanding(s, "1.1")
}

func TestAReportThatTheArchiveHasLostIsListedAndCanBeSentAgain(t *testing.T) {
	s := reportedChest(t)
	s.Archive.Delete(reportsInArchive(s, "1.1")[0].Text(tag.SOPInstanceUID))
	s.Reconcile()
	if counts, err := s.Outbox.Count(
		t.Context(),
		sitetest.ArchiveName,
	); counts.Sent != 0 || counts.Failed != 1 ||
		err != nil {
		t.Errorf("got %+v, %v", counts, err)
	}
	_, err := s.Outbox.Retry(t.Context(), sitetest.ArchiveName, "")
	s.Must(err)
	expectStanding(s, "1.1", hand+" by ann")
}

func TestAnotherInstallationReadsPeoplesWorkBack(t *testing.T) {
	photograph := sitetest.Image{UID: "2.2", Study: "1.2", Seed: 2}
	first := reportedChest(t)
	correct(first, chest.UID, knee, "beth")
	first.Changed(
		first.Cervigrams.Mark(
			t.Context(),
			first.Add(photograph.Cervigram()),
			photograph.Marking(),
			record.Editor{Name: "ann"},
		),
	)
	expectStanding(first, "1.1", knee+" by beth")

	for name, withSummary := range map[string]bool{"as written": true, "without private attributes": false} {
		t.Run(name, func(t *testing.T) {
			s := sitetest.New(t)
			s.Add(chest.Radiograph())
			s.Add(photograph.Cervigram())
			for _, ds := range slices.Concat(reportsInArchive(first, "1.1"), reportsInArchive(first, "1.2")) {
				if !withSummary {
					ds.Delete(slices.DeleteFunc(ds.Tags(), func(t tag.Tag) bool { return t.Group%2 == 0 })...)
					ds.Set(tag.ContentTime, "00000"+ds.Text(tag.InstanceNumber))
				}
				s.Archived(ds)
			}
			objects := s.Archive.Len()
			s.Reconcile()

			known, err := s.Cervigrams.Case(t.Context(), s.Find(photograph.UID))
			s.Must(err)
			if len(known.Markings) != 1 || known.Markings[0].Author != "ann" || !known.Markings[0].MadeInAkin() {
				t.Errorf("the markings are %+v", known.Markings)
			}
			if c := s.Find(chest.UID).Correction; c == nil || c.By != "beth" {
				t.Errorf("the correction is %+v", c)
			}
			expectStanding(s, "1.1", knee+" by beth")
			if s.Archive.Len() != objects {
				t.Errorf("it wrote %d reports of its own", s.Archive.Len()-objects)
			}
		})
	}
}

func TestAnotherObjectUnderAReportsUIDIsNotTakenForTheReport(t *testing.T) {
	s := sitetest.New(t)
	s.Add(chest.Radiograph())
	correct(s, chest.UID, hand, "Ann")
	due := s.DueReports()[0]
	file, err := s.Store.ReportObject(s.Context(), due.ID)
	s.Must(err)
	other, err := dicomio.Parse(file)
	s.Must(err)
	other.Delete(tag.ContentSequence)
	s.Archived(other.Dataset)

	s.Archive.Refusal = errors.New("the UID is taken")
	s.SendReports()
	if len(s.DueReports()) != 1 {
		t.Error("the report counts as sent")
	}
}
