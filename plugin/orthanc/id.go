package orthanc

import (
	"crypto/sha1"
	"fmt"
	"strings"
)

// InstanceID returns the ID that Orthanc gives to an instance, which is all
// that it tells of a deleted one. patientID is the Patient ID in UTF-8, without
// its issuer or trailing spaces, and may be empty; the others are UIDs. Orthanc
// keeps leading spaces, although PS3.5 §6.2 lets them be padding.
func InstanceID(patientID, study, series, sop string) string {
	key := strings.Join([]string{patientID, study, series, sop}, "|")
	sum := sha1.Sum([]byte(key))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:8], sum[8:12], sum[12:16], sum[16:])
}
