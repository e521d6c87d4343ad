// Package pacstest has stand-ins for the archives that a test cannot run: dcm4chee, and the DICOM services of Azure,
// Google and AWS. Each is written from that system's source or documents, and refuses what those say that it refuses.
// Where they are silent, it is strict. A test that passes here shows no more than that Akin agrees with the documents.
package pacstest

import (
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dimse"
	"example.com/akin/sidecar/ingest/intake"
)

// Archive is a stand-in that keeps its objects in memory, and serves them by DICOMweb on loopback.
type Archive struct {
	// URL is the root of the DICOMweb service.
	URL string

	t       testing.TB
	dialect Dialect
	server  *httptest.Server
	logins  *logins

	mu sync.Mutex
	// objects are in the order of their arrival.
	objects []*object
	// loseAnswer tells that the next STOW-RS is carried out, but not answered.
	loseAnswer bool
	// busyFor is how long the archive will be busy from the next request on, and busyUntil is the end of that.
	busyFor   time.Duration
	busyUntil time.Time
	// requestsWhileBusy counts the requests that were turned away.
	requestsWhileBusy int
}

type object struct {
	dicomio.Dataset
	file     []byte
	rejected bool
}

// Start starts an empty archive.
func Start(t testing.TB, dialect Dialect) *Archive {
	t.Helper()
	a := &Archive{t: t, dialect: dialect}
	a.server = httptest.NewUnstartedServer(nil)
	origin := "http://" + a.server.Listener.Addr().String()
	a.URL = origin + dialect.root
	a.logins = newLogins(t, dialect.login, origin+tokenPath)
	a.server.Config.Handler = a.routes()
	a.server.Start()
	t.Cleanup(a.server.Close)
	return a
}

// Settings returns the lines of an archive's table in Akin's configuration that reach this one by DICOMweb.
func (a *Archive) Settings() string {
	return "kind = 'dicomweb'\nurl = '" + a.URL + "'\n" + a.logins.settings
}

// Store adds an object as a modality would. The archive must take it.
func (a *Archive) Store(file []byte) {
	a.t.Helper()
	if _, status := a.store(file); status != dimse.Success {
		a.t.Fatalf("the stand-in refuses the object with %v", status)
	}
}

// store adds an object if the dialect allows that, and returns its UID and the status.
func (a *Archive) store(file []byte) (uid string, status dimse.Status) {
	parsed, err := dicomio.Parse(file)
	if err != nil {
		return "", dimse.CannotUnderstand
	}
	uid = parsed.Text(tag.SOPInstanceUID)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.dialect.duplicateReason != 0 && a.find(uid) != nil {
		return uid, a.dialect.duplicateReason
	}
	if a.dialect.checksPatients && a.hasStudyUnderOtherPatient(parsed.Dataset) {
		return uid, conflictingPatientID
	}
	if a.dialect.actsOnRejections {
		note := intake.ReadRejection(parsed.Dataset)
		for _, named := range note.UIDs {
			if held := a.find(named); held != nil {
				held.rejected = !note.Revoked
			}
		}
		if note.Revoked {
			return uid, dimse.Success
		}
	}
	a.remove(uid)
	a.objects = append(a.objects, &object{Dataset: parsed.Dataset, file: file})
	return uid, dimse.Success
}

func (a *Archive) hasStudyUnderOtherPatient(ds dicomio.Dataset) bool {
	return slices.ContainsFunc(a.objects, func(held *object) bool {
		sameStudy := held.Text(tag.StudyInstanceUID) == ds.Text(tag.StudyInstanceUID)
		return sameStudy && held.Text(tag.PatientID) != ds.Text(tag.PatientID)
	})
}

// find returns the object with a UID, or nil. The caller holds the lock.
func (a *Archive) find(uid string) *object {
	for _, held := range a.objects {
		if held.Text(tag.SOPInstanceUID) == uid {
			return held
		}
	}
	return nil
}

func (a *Archive) remove(uid string) {
	a.objects = slices.DeleteFunc(a.objects, func(held *object) bool { return held.Text(tag.SOPInstanceUID) == uid })
}

// file returns the file of an instance, or nil if the archive lacks or hides it.
func (a *Archive) file(uid string) []byte {
	a.mu.Lock()
	defer a.mu.Unlock()
	held := a.find(uid)
	if held == nil || held.rejected {
		return nil
	}
	return held.file
}

// Delete removes an instance.
func (a *Archive) Delete(uid string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.remove(uid)
}

// Refile gives a study another Patient ID in the archive's index. The files keep the one that they have.
func (a *Archive) Refile(studyUID, patientID string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, held := range a.objects {
		if held.Text(tag.StudyInstanceUID) == studyUID {
			held.Set(tag.PatientID, patientID)
		}
	}
}

// Reports returns the files of all the structured reports.
func (a *Archive) Reports() (files [][]byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, held := range a.objects {
		if held.Text(tag.Modality) == "SR" {
			files = append(files, held.file)
		}
	}
	return files
}

// ExpireTokens ends the tokens that have been given out. One that is kept in a file is renewed there.
func (a *Archive) ExpireTokens() { a.logins.expire() }

// LoseNextAnswer has the next STOW-RS request carried out, and its connection dropped before the answer.
func (a *Archive) LoseNextAnswer() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.loseAnswer = true
}

// BeBusy has the archive turn all requests away for some seconds, counted from the next one.
func (a *Archive) BeBusy(seconds int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.busyFor = time.Duration(seconds) * time.Second
}

// RequestsWhileBusy returns how many requests have been turned away.
func (a *Archive) RequestsWhileBusy() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.requestsWhileBusy
}
