package record

import (
	"crypto/sha256"
	"fmt"
)

// BlocklistKey names a patient or an instance that must stay out of the catalogue.
// It is a hash without a key, from which a short ID can be guessed. The store keys it before it writes it anywhere.
type BlocklistKey string

// ForgottenPatient returns the blocklist key of a patient, given by the patient key.
func ForgottenPatient(patientKey string) BlocklistKey {
	return newBlocklistKey("patient " + patientKey)
}

// ForgottenInstance returns the blocklist key of one of a forgotten patient's objects, in whichever archive.
func ForgottenInstance(uid string) BlocklistKey {
	return newBlocklistKey("forgotten instance " + uid)
}

// RejectedInstance returns the blocklist key of an instance that a rejection note in an archive names.
func RejectedInstance(archive, uid string) BlocklistKey {
	return newBlocklistKey("instance " + archive + " " + uid)
}

// ExpiredInstance returns the blocklist key of an instance whose retention has expired in an archive.
// It leaves the blocklist when the instance is stored again.
func ExpiredInstance(archive, uid string) BlocklistKey {
	return newBlocklistKey("expiry " + archive + " " + uid)
}

// OfPatient returns a key that blocks the same instance, but only if it is this patient's.
// The issuer does not count, since a rejection note often leaves out the one that its images state.
func (k BlocklistKey) OfPatient(patientKey string) BlocklistKey {
	issuer := PatientOfKey(patientKey).Issuer
	return newBlocklistKey(string(k) + " of " + patientKey[len(issuer):])
}

func newBlocklistKey(subject string) BlocklistKey {
	return BlocklistKey(fmt.Sprintf("%x", sha256.Sum256([]byte(subject))))
}

// Blocked is the error for a sound object that the blocklist keeps out of the catalogue.
type Blocked string

func (b Blocked) Error() string { return string(b) }

// These are the reasons why an object may be blocked.
const (
	ErrForgotten = Blocked("its patient has been forgotten")
	ErrRejected  = Blocked("a rejection note in the archive names it")
	ErrExpired   = Blocked("a rejection note says that its retention has expired, and it has not been stored since")
)
