package record

import (
	"crypto/sha256"
	"fmt"
)

// BlocklistKey names a patient or an instance that must stay out of the catalogue.
// It is a hash, so that the blocklist does not itself name a patient.
type BlocklistKey string

// ForgottenPatient returns the blocklist key of a patient, given by the patient key.
func ForgottenPatient(patientKey string) BlocklistKey {
	return newBlocklistKey("patient " + patientKey)
}

// RejectedInstance returns the blocklist key of an instance that a rejection note in an archive names.
func RejectedInstance(archive, uid string) BlocklistKey {
	return newBlocklistKey("instance " + archive + " " + uid)
}

// ExpiredInstance returns the blocklist key of an instance whose retention has expired in an archive.
// Unlike the other keys, it leaves the blocklist when the instance is stored again.
func ExpiredInstance(archive, uid string) BlocklistKey {
	return newBlocklistKey("expiry " + archive + " " + uid)
}

func newBlocklistKey(subject string) BlocklistKey {
	return BlocklistKey(fmt.Sprintf("%x", sha256.Sum256([]byte(subject))))
}

// Pseudonym returns what the audit log has in place of the ID of the forgotten patient with this key.
func (k BlocklistKey) Pseudonym() string { return "forgotten-" + string(k[:12]) }

// Blocked is the error for a sound object that the blocklist keeps out of the catalogue.
type Blocked string

func (b Blocked) Error() string { return string(b) }

// These are the reasons why an object may be blocked.
const (
	ErrForgotten = Blocked("its patient has been forgotten")
	ErrRejected  = Blocked("a rejection note in the archive names it")
	ErrExpired   = Blocked("a rejection note says that its retention has expired, and it has not been stored since")
)
