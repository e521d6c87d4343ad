package pacstest

import (
	"net/http"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dimse"
)

// Dialect is how one make of archive behaves.
type Dialect struct {
	Name string
	// QueryMaximum, if not 0, is the most matches that a query without a UID or a Patient ID may have.
	// A query with more is refused before any match.
	QueryMaximum int

	// root is the path of the DICOMweb service.
	root  string
	login login

	// matchingKeys has the attributes that a query may match on, at each level. Nil allows all.
	matchingKeys map[dimse.Level][]tag.Tag
	// neverReturned has the attributes that no answer has, even if the query asks for them.
	neverReturned []tag.Tag
	// wildcards tells that a value may end in *. Otherwise that character stands for itself.
	wildcards bool
	// defaultLimit is the size of a page if the query does not name one. A limit above maxLimit, if set, is a 400.
	defaultLimit, maxLimit int
	// noMatchStatus is the status of an answer without matches.
	noMatchStatus int
	// hierarchicalOnly tells that a search for instances must name their series.
	hierarchicalOnly bool

	// singlePart tells that WADO-RS answers with a bare object, and refuses a request for multipart.
	singlePart bool
	// duplicateReason, if not 0, is the failure reason for storing a known UID. Otherwise the object is replaced.
	duplicateReason dimse.Status
	// checksPatients refuses an object whose study is filed under another Patient ID.
	checksPatients bool
	// actsOnRejections hides the instances that a rejection note names, until a note revokes that.
	actsOnRejections bool

	// busyStatus is the answer to a client that is over its quota.
	busyStatus int
}

// These are failure reasons of STOW-RS and statuses of C-STORE.
const (
	azureAlreadyStored   dimse.Status = 45070
	conflictingPatientID dimse.Status = 0xA778
)

// Dcm4chee follows the source of dcm4chee-arc-light 5, behind Keycloak, with a very low maximum for queries.
//
// ArchiveQueryTask.java refuses a broad C-FIND with C000. The services that act on matching studies refuse with 413.
// QidoRS.java, in the versions that were read, only pages, so the stand-in's 413 to a search is stricter than it.
// StoreServiceEJB.java does not keep a note that revokes a rejection.
var Dcm4chee = Dialect{
	Name:             "dcm4chee",
	QueryMaximum:     3,
	root:             "/dcm4chee-arc/aets/DCM4CHEE/rs",
	login:            clientCredentials,
	wildcards:        true,
	noMatchStatus:    http.StatusNoContent,
	checksPatients:   true,
	actsOnRejections: true,
	busyStatus:       http.StatusServiceUnavailable,
}

// Azure follows the conformance statement of version 2 of Azure's DICOM service.
var Azure = Dialect{
	Name:  "Azure",
	root:  "/v2",
	login: clientCredentials,
	matchingKeys: map[dimse.Level][]tag.Tag{
		dimse.Study:  {tag.StudyInstanceUID, tag.PatientName, tag.PatientID, tag.StudyDate, tag.ModalitiesInStudy},
		dimse.Series: {tag.SeriesInstanceUID, tag.Modality},
		dimse.Image:  {tag.SOPInstanceUID},
	},
	neverReturned:   []tag.Tag{tag.NumberOfStudyRelatedSeries},
	defaultLimit:    100,
	maxLimit:        200,
	noMatchStatus:   http.StatusNoContent,
	duplicateReason: azureAlreadyStored,
	busyStatus:      http.StatusServiceUnavailable,
}

// Google follows the DICOM conformance statement of the Cloud Healthcare API.
// That does not say what a limit above the maximum does, and the stand-in refuses it.
var Google = Dialect{
	Name:  "Google",
	root:  "/v1/projects/p/locations/l/datasets/d/dicomStores/s/dicomWeb",
	login: serviceAccount,
	matchingKeys: map[dimse.Level][]tag.Tag{
		dimse.Study:  {tag.StudyInstanceUID, tag.PatientName, tag.PatientID, tag.StudyDate},
		dimse.Series: {tag.SeriesInstanceUID, tag.Modality},
		dimse.Image:  {tag.SeriesInstanceUID, tag.Modality, tag.SOPInstanceUID},
	},
	neverReturned: []tag.Tag{
		tag.ModalitiesInStudy,
		tag.NumberOfStudyRelatedSeries,
		tag.NumberOfStudyRelatedInstances,
		tag.NumberOfSeriesRelatedInstances,
	},
	defaultLimit:    100,
	maxLimit:        5000,
	noMatchStatus:   http.StatusNoContent,
	duplicateReason: dimse.ProcessingFailure,
	busyStatus:      http.StatusTooManyRequests,
}

// AWS follows the developer guide of AWS HealthImaging, with a token from an OIDC provider in place of SigV4.
// It keeps to the hierarchical searches of the guide's earlier editions. What the real service does with a known UID
// was not found out, and the stand-in replaces the object.
var AWS = Dialect{
	Name:  "AWS",
	root:  "/datastore/d9a2a515ab294163a2d2f4069eed584c",
	login: tokenInFile,
	matchingKeys: map[dimse.Level][]tag.Tag{
		dimse.Study:  {tag.StudyInstanceUID, tag.PatientName, tag.PatientID, tag.StudyDate, tag.ModalitiesInStudy},
		dimse.Series: {tag.SeriesInstanceUID, tag.Modality},
		dimse.Image:  {tag.SOPClassUID, tag.SOPInstanceUID},
	},
	wildcards:        true,
	defaultLimit:     1000,
	maxLimit:         1000,
	noMatchStatus:    http.StatusOK,
	hierarchicalOnly: true,
	singlePart:       true,
	busyStatus:       http.StatusTooManyRequests,
}

// Dialects has all the documented dialects.
var Dialects = []Dialect{Dcm4chee, Azure, Google, AWS}
