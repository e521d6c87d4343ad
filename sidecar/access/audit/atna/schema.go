package atna

import "encoding/xml"

// These types follow the DICOM Audit Message Schema (PS3.15 A.5.1), in the order of its elements.

type message struct {
	XMLName      xml.Name      `xml:"AuditMessage"`
	Event        event         `xml:"EventIdentification"`
	Participants []participant `xml:"ActiveParticipant"`
	Source       source        `xml:"AuditSourceIdentification"`
	Objects      []object      `xml:"ParticipantObjectIdentification"`
}

type event struct {
	Action      string `xml:"EventActionCode,attr"`
	At          string `xml:"EventDateTime,attr"`
	Outcome     int    `xml:"EventOutcomeIndicator,attr"`
	ID          code   `xml:"EventID"`
	Types       []code `xml:"EventTypeCode"`
	Description string `xml:"EventOutcomeDescription"`
}

// These are the values of EventActionCode.
const (
	created  = "C"
	read     = "R"
	updated  = "U"
	deleted  = "D"
	executed = "E"
)

// These are values of EventOutcomeIndicator. Success also stands for an outcome that is unknown.
const (
	success        = 0
	minorFailure   = 4
	seriousFailure = 8
)

type participant struct {
	UserID            string `xml:"UserID,attr"`
	AlternativeUserID string `xml:"AlternativeUserID,attr,omitempty"`
	IsRequestor       bool   `xml:"UserIsRequestor,attr"`
	Address           string `xml:"NetworkAccessPointID,attr,omitempty"`
	AddressType       int    `xml:"NetworkAccessPointTypeCode,attr,omitempty"`
	Role              *code  `xml:"RoleIDCode"`
	Media             *code  `xml:"MediaIdentifier>MediaType"`
}

// These are values of NetworkAccessPointTypeCode.
const (
	machineName = 1
	ipAddress   = 2
)

type source struct {
	ID   string `xml:"AuditSourceID,attr"`
	Type code   `xml:"AuditSourceTypeCode"`
}

type object struct {
	ID     string `xml:"ParticipantObjectID,attr"`
	Type   int    `xml:"ParticipantObjectTypeCode,attr"`
	Role   int    `xml:"ParticipantObjectTypeCodeRole,attr,omitempty"`
	IDType code   `xml:"ParticipantObjectIDTypeCode"`
	// An object has either Name or Query, which is in base64.
	Name      string     `xml:"ParticipantObjectName,omitempty"`
	Query     string     `xml:"ParticipantObjectQuery,omitempty"`
	Details   []detail   `xml:"ParticipantObjectDetail"`
	Instances *instances `xml:"ParticipantObjectDescription>SOPClass"`
}

// These are values of ParticipantObjectTypeCode.
const (
	person       = 1
	systemObject = 2
)

// These are values of ParticipantObjectTypeCodeRole.
const (
	patientRole          = 1
	reportRole           = 3
	securityResourceRole = 13
)

// detail is a named value, in base64.
type detail struct {
	Type  string `xml:"type,attr"`
	Value string `xml:"value,attr"`
}

type instances struct {
	Count int        `xml:"NumberOfInstances,attr"`
	UIDs  []instance `xml:"Instance"`
}

type instance struct {
	UID string `xml:"UID,attr"`
}

type code struct {
	Value   string `xml:"csd-code,attr"`
	Scheme  string `xml:"codeSystemName,attr,omitempty"`
	Meaning string `xml:"originalText,attr,omitempty"`
}

func dcm(value, meaning string) code { return code{Value: value, Scheme: "DCM", Meaning: meaning} }

// private returns a code of Akin's own.
func private(value string) code { return code{Value: value, Scheme: "99AKIN", Meaning: value} }

// These codes are from PS3.16, CID 400 to 405.
var (
	auditLogUsed         = dcm("110101", "Audit Log Used")
	instancesAccessed    = dcm("110103", "DICOM Instances Accessed")
	instancesTransferred = dcm("110104", "DICOM Instances Transferred")
	export               = dcm("110106", "Export")
	patientRecord        = dcm("110110", "Patient Record")
	query                = dcm("110112", "Query")
	securityAlert        = dcm("110113", "Security Alert")
	userAuthentication   = dcm("110114", "User Authentication")

	login              = dcm("110122", "Login")
	logout             = dcm("110123", "Logout")
	restrictedFunction = dcm("110132", "Use of Restricted Function")
	userRightsChanged  = dcm("110137", "User Security Attributes Changed")

	destinationRole      = dcm("110152", "Destination Role ID")
	sourceRole           = dcm("110153", "Source Role ID")
	destinationMediaRole = dcm("110154", "Destination Media")
	uriMedia             = dcm("110037", "URI")

	studyUIDType  = dcm("110180", "Study Instance UID")
	patientIDType = code{Value: "2", Scheme: "RFC-3881", Meaning: "Patient Number"}
	uriType       = code{Value: "12", Scheme: "RFC-3881", Meaning: "URI"}

	applicationServer = code{Value: "4"}
)
